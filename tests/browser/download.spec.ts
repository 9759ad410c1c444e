import { pathToFileURL } from "node:url";
import type { Page, Route } from "@playwright/test";
import { expect, test } from "./lab";
import { markFirstPod, measureLoads } from "./loads";
import { serveSite } from "./server";

const BUDGET_KIB = 400;
const REST = /rest-\w+\.wasm$/;

/** Lets only a blocking request for the rest of the engine through. Gives the kinds of request made so far. */
async function holdRest(page: Page, answerBlocking = (route: Route) => route.continue()) {
  const kinds: string[] = [];
  await page.route(REST, async (route) => {
    kinds.push(route.request().resourceType());
    if (kinds.at(-1) === "xhr") await answerBlocking(route);
  });
  return kinds;
}

test(`the gzipped download before the first pod is under ${BUDGET_KIB} KiB`, async ({ lab, page }) => {
  await page.addInitScript(markFirstPod);
  await lab.open();
  const { files, milliseconds } = await page.evaluate(measureLoads);
  const early = files.filter((file) => file.isEarly);
  const total = (some: typeof files) => some.reduce((sum, file) => sum + file.kib, 0);
  const rows = [
    ...early,
    { name: `= before the first pod, gzipped (it came after ${milliseconds.toFixed()} ms)`, kib: total(early) },
    ...files.filter((file) => !file.isEarly),
    { name: "= everything, gzipped", kib: total(files) },
  ];
  for (const { name, kib } of rows) console.log(`${kib.toFixed(1).padStart(8)} KiB  ${name}`);
  expect(early.find((file) => file.name === "rollout-lab-web_bg.wasm")?.kib).toBeGreaterThan(0);
  expect(total(early)).toBeLessThan(BUDGET_KIB);
});

test("a lab that is left alone waits for the rest of the engine without blocking", async ({ page }) => {
  const held: Route[] = [];
  await page.route(REST, (route) => void held.push(route));
  for (const query of ["?speed=60", "?speed=30&seed=7&theme=light", "?speed=60&empty"]) {
    await page.goto(query);
    const time = await page.getByRole("timer").innerText();
    await page.mouse.move(700, 400, { steps: 10 });
    // This ends the animations and waits for a real frame, so whatever follows the first one has run.
    await page.screenshot({ animations: "disabled" });
    await expect.poll(() => held.map((route) => route.request().resourceType())).toEqual(["fetch"]);
    await expect(page.getByRole("timer")).toHaveText(time);
    await held.pop()?.continue();
    await expect(page.getByRole("timer")).toHaveText(/^[1-9]/);
  }
});

test("the first part alone draws what the whole engine draws", async ({ context }) => {
  const [alone, whole] = [await context.newPage(), await context.newPage()];
  const kinds = await holdRest(alone);
  for (const query of ["?paused", "?paused&seed=3&lang=ko"]) {
    await Promise.all([alone.goto(query), whole.goto(`${pathToFileURL("dist/rollout-lab-offline.html")}${query}`)]);
    for (const part of [".theatre", ".side", ".terminals", ".timeline"]) {
      expect(await alone.locator(part).ariaSnapshot()).toBe(await whole.locator(part).ariaSnapshot());
    }
  }
  expect(kinds).not.toContain("xhr");
});

test("input that comes before the rest of the engine is neither lost nor reordered", async ({ lab, page }) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const kinds = await holdRest(page, (route) => released.then(() => route.continue()));
  await page.goto("./?speed=10");
  await expect.poll(() => kinds).toEqual(["fetch"]);
  await lab.prompt().focus();

  // Sent without waiting for the page, as a person's keys are, on a machine that draws slower than they come.
  await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: 4 });
  const keys = [..."kubectl scale deploy web --replicas=6", "Enter", ..."echo $((6*7)) | sed s/4/x/", "Enter"];
  const presses = keys.map((key) => page.keyboard.down(key));
  await expect.poll(() => kinds).toEqual(["fetch", "xhr"]);
  release();
  await Promise.all(presses);

  await expect(lab.log()).toContainText(/deployment.apps\/web scaled.*x2/s);
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(6);
  await expect(lab.editor).toContainText("demo:v1");
  expect(kinds).toEqual(["fetch", "xhr"]);
});

// These pages are expected to log failed or foreign requests, which `page` would not forgive.
test("a page says so when the rest of the engine cannot be had", async ({ context }) => {
  const page = await context.newPage();
  await page.route(REST, (route) => route.fulfill({ status: 404 }));
  await page.goto("./");
  await expect(page.getByRole("alert")).toHaveText(/rest-\w+\.wasm could not be loaded \(status 404\)/);

  const kinds = await holdRest(page, (route) => route.abort());
  await page.reload();
  await expect.poll(() => kinds).toEqual(["fetch"]);
  await page.getByRole("button", { name: "Scale up" }).click();
  await expect(page.getByRole("alert")).toHaveText(/rest-\w+\.wasm could not be loaded \(no answer\)/);
});

test("both parts load from another origin, in the background or blocking", async ({ browser, site }) => {
  const other = await serveSite();
  for (const isHeld of [false, true]) {
    const page = await browser.newPage({ bypassCSP: true });
    const kinds = isHeld ? await holdRest(page) : [];
    await page.goto(`${site}blank.html`);
    await page.evaluate(async (script) => {
      await import(script);
      document.body.innerHTML = "<rollout-lab></rollout-lab>";
    }, `${other.url}rollout-lab.js`);
    if (!isHeld) await expect(page.getByRole("textbox", { name: "Manifest" })).toBeVisible();
    await page.getByRole("button", { name: "Scale up" }).click();
    await expect(page.locator("[data-pod]")).toHaveCount(5);
    expect(kinds.includes("xhr")).toBe(isHeld);
    await page.close();
  }
  other.close();
});
