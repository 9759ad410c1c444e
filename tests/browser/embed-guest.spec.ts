// An embedded lab's manners in someone else's page.
import type { Page } from "@playwright/test";
import { expectAccessible } from "./axe";
import { block, call, deployment, fromManual, readyPods, test } from "./guest";
import { expect } from "./lab";
import { engineMemory, exposeEngineMemory } from "./memory";

const [LIGHT, DARK] = ["rgb(255, 255, 255)", "rgb(22, 27, 36)"];
const CONTENT = block("yaml", deployment("shop"));

const layoutShift = (page: Page) =>
  page.evaluate(() => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: "layout-shift", buffered: true });
    const shifts = observer.takeRecords() as unknown as { sources: { node: Node | null }[] }[];
    // What moves inside the lab has no node in the page.
    return shifts.flatMap(({ sources }) => sources.filter(({ node }) => node)).length;
  });

for (const width of [640, 360]) {
  test(`at ${width} px it fits, shifts nothing, and leaves focus, URL and storage alone`, async ({
    host,
    lab,
    page,
  }) => {
    await page.setViewportSize({ width, height: 1800 });
    await page.addInitScript(() => {
      for (const name of ["localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, { get: () => console.error(`${name} was used`) });
      }
    });
    const element = await host.open(`<rollout-lab speed="10">${CONTENT}</rollout-lab><p>After</p>`);
    const address = page.url();
    await expect(readyPods(element)).toHaveCount(2);
    await expect(lab.editor).toBeVisible();
    await call(element, (lab) =>
      lab.run("kubectl set image deploy/shop app=demo:v2; kubectl rollout status deploy/shop"),
    );
    expect(await page.evaluate(() => document.activeElement?.nodeName)).toBe("BODY");
    expect(await layoutShift(page)).toBe(0);
    // A box may stick out while it slides into place.
    const spilling = () =>
      page
        .locator("html, .root, .bench, header, .card, .editor")
        .evaluateAll((boxes) =>
          boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className),
        );
    await expect.poll(spilling).toEqual([]);
    await lab.run("echo typed");
    await lab.button("Switch light and dark").click();
    await lab.button("Share").click();
    expect([page.url(), await page.evaluate(() => history.length)]).toEqual([address, 2]);
  });
}

test("a script that comes late shifts the page, unless that has the manual's CSS", async ({ host, page, site }) => {
  const body = `<script src="none.js"></script><rollout-lab>${CONTENT}</rollout-lab><p>After</p>`;
  const shiftsWith = async (css: string) => {
    const element = await host.open(body, { "none.js": "", "host.css": css });
    await page.screenshot();
    await page.evaluate((script) => import(script).then(() => {}), `${site}rollout-lab.js`);
    await expect(readyPods(element)).toHaveCount(2);
    return layoutShift(page);
  };
  expect(await shiftsWith("")).toBeGreaterThan(0);
  expect(await shiftsWith(fromManual(":not(:defined)"))).toBe(0);
});

test("Tab and the wheel pass through it, and typing sets off no shortcut", async ({ host, lab, page }) => {
  await host.open(
    '<a href="#">Before</a><rollout-lab paused></rollout-lab><a href="#">After</a><div class="gap"></div>',
  );
  await lab.editor.hover();
  await expect(async () => {
    await page.mouse.wheel(0, 400);
    expect(await page.evaluate(() => scrollY)).toBeGreaterThan(0);
  }).toPass();

  await page.getByText("Before", { exact: true }).focus();
  const after = page.getByText("After", { exact: true }).and(page.locator(":focus"));
  for (let presses = 0; presses < 80 && (await after.count()) === 0; presses++) await page.keyboard.press("Tab");
  await expect(after).toHaveCount(1);

  await page.evaluate(() => addEventListener("keydown", ({ key }) => console.error(`the page heard ${key}`)));
  await lab.prompt().pressSequentially("ls /");
  await expect(lab.prompt()).toHaveValue("ls /");
});

test("it follows the page's colours, then the system's, unless told otherwise", async ({ host, page }) => {
  const css = `.night { color: oklch(90% 0 0); background: #111 } .day { background: #fff }
    .own { --rollout-lab-paper: rgb(1, 2, 3) }`;
  const element = await host.open('<rollout-lab paused panels="controls"></rollout-lab>', { "host.css": css });
  const expectPaper = async (bodyClass: string, colour: string) => {
    await page.evaluate((name) => document.body.setAttribute("class", name), bodyClass);
    await expect(page.locator(".timeline")).toHaveCSS("background-color", colour);
  };
  await expectPaper("", LIGHT);
  await expectPaper("night", DARK);
  await page.emulateMedia({ colorScheme: "dark" });
  await expectPaper("day", LIGHT);
  await expectPaper("night", DARK);
  await expectPaper("", DARK);
  await call(element, (lab) => lab.setAttribute("theme", "light"));
  await expectPaper("night", LIGHT);
  await expectPaper("own", "rgb(1, 2, 3)");
});

test("axe finds nothing serious in an embed, its Run buttons or the Embed dialog", async ({ host, lab, page }) => {
  const body = `<rollout-lab paused start="20" run-buttons>${CONTENT}</rollout-lab>${block("sh", "kubectl get pods")}`;
  await host.open(body);
  await expect(lab.editor).toBeVisible();
  await expectAccessible(page);
  await lab.button("Share").click();
  await lab.button("Embed in a page…").click();
  await expectAccessible(page);
});

test("ten labs start only when near, share one download, and sleep off screen", async ({ host, page }) => {
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  const ten = '<rollout-lab panels="stage controls" speed="60"></rollout-lab>'.repeat(10);
  await host.open(`<div class="gap"></div>${ten}<div class="gap"></div>`);
  await page.screenshot();
  expect(requests.join()).not.toContain("wasm");

  const labs = await page.locator("rollout-lab").all();
  for (const lab of labs) {
    await lab.evaluate((lab) => lab.scrollIntoView());
    await expect(readyPods(lab)).toHaveCount(4);
  }
  await call(labs[9], (lab) => lab.run("kubectl scale deploy/web --replicas=6"));
  await expect(page.locator("[data-pod]")).toHaveCount(42);
  expect(requests).toEqual([...new Set(requests)]);

  await page.evaluate(() => scrollTo(0, 0));
  const times = () => page.getByRole("timer").allTextContents();
  // Work that is put off would show as a timer, a frame or an animation.
  const busy = () =>
    page.evaluate(async () => {
      const [wait, frame] = [setTimeout, requestAnimationFrame];
      const first = [Number(wait(() => {})), frame(() => {})];
      const last = await new Promise<number[]>((done) =>
        wait(() => done([Number(wait(() => {})), frame(() => {})]), 1000),
      );
      const labs = [...document.querySelectorAll("rollout-lab")];
      const animations = labs.flatMap((lab) => lab.shadowRoot?.getAnimations() ?? []);
      return [
        last[0] - first[0] - 2,
        last[1] - first[1] - 1,
        animations.filter((it) => it.playState === "running").length,
      ];
    });
  await expect.poll(busy).toEqual([0, 0, 0]);
  const asleep = await times();
  await labs[0].evaluate((lab) => lab.scrollIntoView());
  await expect(labs[0].getByRole("timer")).not.toHaveText(asleep[0]);
  expect((await times()).slice(3)).toEqual(asleep.slice(3));
});

test("labs that come and go give their memory back", async ({ host, page }) => {
  await page.addInitScript(exposeEngineMemory);
  await host.open("<p>Routes</p>");
  const visit = (times: number) =>
    page.evaluateHandle(async (times) => {
      const gone: WeakRef<Element>[] = [];
      while (gone.length < times) {
        const lab = document.body.appendChild(document.createElement("rollout-lab"));
        await lab.run("seq 30000 >numbers");
        // The editor has measured its text by the frame after it appears.
        while (!lab.shadowRoot?.querySelector(".cm-line")) await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        lab.remove();
        gone.push(new WeakRef(lab));
      }
      return gone;
    }, times);
  await visit(3);
  const before = await page.evaluate(engineMemory);
  const gone = await visit(8);
  // Each lab has several copies of its file of 165 KiB.
  expect((await page.evaluate(engineMemory)) - before).toBeLessThan(1 << 20);
  await expect(async () => {
    await page.requestGC();
    expect(await gone.evaluate((gone) => gone.filter((lab) => lab.deref()).length)).toBe(0);
  }).toPass();
});
