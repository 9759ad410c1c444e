import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import { expect, LabPage, test } from "./lab";

const VERSION_1 = readFileSync("tests/session/version-1/link.txt", "utf8").trim();

const fragmentOf = (session: object) => `#session=1.${deflateSync(JSON.stringify(session)).toString("base64url")}`;
const contentOf = (link: string) => inflateSync(Buffer.from(link.split("#session=1.")[1], "base64url")).toString();
const linkField = (lab: LabPage) => lab.page.getByRole("textbox", { name: "Link" });

async function download(lab: LabPage, label: string) {
  const [file] = await Promise.all([lab.page.waitForEvent("download"), lab.button(label).click()]);
  return readFileSync(await file.path(), "utf8");
}

async function saved(lab: LabPage, text: string) {
  await lab.page.waitForFunction((text) => Object.values(localStorage).some((value) => value.includes(text)), text);
}

test("a link opens in a fresh profile at the same moment, with the same pods", async ({ lab, page, browser }) => {
  await lab.open("?paused&seed=5");
  await lab.button("Ship v2").click();
  await lab.skipUntil(lab.pods('[data-image="demo:v2"]').nth(3));
  await page.getByRole("slider").press("ArrowLeft");
  await lab.write("# not applied yet");
  const [pods, time] = [await lab.podNames(), await page.getByRole("timer").innerText()];
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.button("Share").click();
  await lab.button("Copy link").click();
  await expect(lab.button("Copied")).toBeVisible();

  const reader = new LabPage(await browser.newPage());
  await reader.page.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(reader.page.getByRole("timer")).toHaveText(time);
  await expect(reader.editor).toHaveText("# not applied yet");
  await expect(reader.log()).toContainText("deployment.apps/web configured");
  expect(await reader.podNames()).toEqual(pods);
  await reader.page.getByRole("slider").press("End");
  await expect(reader.pods('[data-image="demo:v2"]')).toHaveCount(4);
  await reader.page.close();
});

test("a session survives a reload, and two tabs keep their own", async ({ lab, page, context }) => {
  await lab.open("?paused");
  await lab.run("kubectl scale deployment/web --replicas=6");
  await lab.skipUntil(lab.pods().nth(5));
  const [pods, time] = [await lab.podNames(), await page.getByRole("timer").innerText()];
  await saved(lab, "replicas=6");

  const other = new LabPage(await context.newPage());
  await other.open("?paused");
  await other.write("# second tab");
  await saved(other, "second tab");
  await lab.write("# first tab");
  await page.reload();
  await other.page.reload();
  await expect(other.editor).toHaveText("# second tab");
  await expect(lab.editor).toHaveText("# first tab");
  await expect(page.getByRole("timer")).toHaveText(time);
  expect(await lab.podNames()).toEqual(pods);
});

test("opening and changing a link leaves the reader's own work alone", async ({ lab, page, context }) => {
  await lab.open();
  await lab.write("# my own");
  await lab.open(VERSION_1);
  await expect(page.getByRole("timer")).toHaveText("0:31");
  await expect(lab.editor).toContainText("# half-typed");
  await lab.write("# from the link");
  await saved(lab, "from the link");
  await page.reload();
  await expect(lab.editor).toHaveText("# from the link");

  const later = new LabPage(await context.newPage());
  await later.open(VERSION_1);
  await later.button("Back to my own work").click();
  await expect(later.editor).toHaveText("# my own");
  await later.button("Share").click();
  await later.page.getByText("begun from a link").locator("..").getByRole("button", { name: "Open" }).click();
  await expect(later.editor).toHaveText("# from the link");
});

for (const [fault, fragment, message] of [
  ["cut off", VERSION_1.slice(0, -40), "This link is cut off or damaged"],
  ["oversized", fragmentOf({ version: 1, padding: " ".repeat(5 << 20) }), "This link is too large"],
  ["newer", "#session=2.abc", "This link comes from a newer Rollout Lab"],
]) {
  test(`a link that is ${fault} says so, over a lab that works`, async ({ lab, page }) => {
    await lab.open(fragment);
    await expect(page.getByRole("alert")).toContainText(message);
    await lab.button("Scale up").click();
    await expect(lab.pods()).toHaveCount(5);
  });
}

test("a link whose replay would never end can be stopped, and says where it diverged", async ({ lab, page }) => {
  const log = [
    { at: 0, run: "false", terminal: 1, ended: 0, status: 0 },
    { at: 0, run: "while true; do sleep 0.01; done", terminal: 1 },
  ];
  await page.goto(`./${fragmentOf({ version: 1, seed: "1", at: 3e11, end: 3e11, log })}`);
  await expect(page.getByText(/Replaying the session: (?!0:00)/)).toBeVisible();
  await lab.button("Stop here").click();
  await expect(page.getByRole("alert")).toContainText("diverged at 0:00. false ended with status 1");
});

for (const [fault, script] of [
  ["full", "for (let size = 1 << 23; size; size >>= 1) try { localStorage.setItem(size, 'x'.repeat(size)) } catch {}"],
  [
    "blocked",
    "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })",
  ],
]) {
  test(`a ${fault} storage is reported`, async ({ lab, page }) => {
    await page.addInitScript(script);
    await lab.open();
    await lab.button("Scale up").click();
    await expect(page.getByRole("alert")).toContainText("storage is full or blocked");
    await expect(lab.pods()).toHaveCount(5);
  });
}

test("a damaged autosave is reported, and not overwritten", async ({ lab, page }) => {
  await page.goto("./blank.html");
  await page.evaluate(() => localStorage.setItem("rollout-lab.session.own.1", '1\n{"version":1,'));
  await lab.open();
  await expect(page.getByRole("alert")).toContainText("The saved session is cut off or damaged");
  await lab.write("# new work");
  await saved(lab, "new work");
  await saved(lab, '1\n{"version":1,');
});

test("a Secret's values leave only if the user says so", async ({ lab, page }) => {
  await lab.open();
  await lab.run("kubectl create secret generic db --from-literal=password=hunter2");
  await lab.button("Share").click();
  const hidden = await linkField(lab).inputValue();
  expect(contentOf(hidden)).toContain("password=redacted");
  expect(contentOf(hidden) + (await download(lab, "Session as a script"))).not.toContain("hunter2");
  await page.getByLabel("Include the values of Secrets").check();
  await expect(linkField(lab)).not.toHaveValue(hidden);
  expect(contentOf(await linkField(lab).inputValue())).toContain("password=hunter2");
});

test("a session too long for a link downloads as a script that makes the same pods", async ({ lab, page }) => {
  await lab.open("?paused&seed=9");
  await lab.button("Ship v2").click();
  await lab.run("sleep 60; echo rested");
  await lab.skipUntil(lab.log().getByText(/^rested/m));
  await lab.write(`# ${randomBytes(30_000).toString("base64")}`);
  await lab.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("too long for a link");
  const input = `${await download(lab, "Session as a script")}kubectl get pods -o name\n`;
  const output = execFileSync("target/debug/rollout-lab", ["run", "-"], { input, encoding: "utf8" });
  expect(output.match(/(?<=^pod\/).*/gm)).toEqual((await lab.podNames()).sort());
});

test("the stage and the timeline download as plain SVG", async ({ lab, page }) => {
  await lab.open("?paused");
  const names = await page.locator("[data-pod] .name").allInnerTexts();
  await lab.button("Share").click();
  const read = async (label: string) =>
    page.evaluate(
      (text) => {
        const picture = new DOMParser().parseFromString(text, "image/svg+xml");
        const all = (selector: string) => [...picture.querySelectorAll(selector)];
        return { texts: all("text").map((text) => text.textContent), wires: all("path[d*=C]").length };
      },
      await download(lab, label),
    );
  expect(await read("Stage as SVG")).toEqual({
    texts: expect.arrayContaining([...names, "Rolled out", "served"]),
    wires: 4,
  });
  expect((await read("Timeline as SVG")).texts).toEqual(expect.arrayContaining(["ceiling 5", "floor 3", "apply"]));
  await page.keyboard.press("Escape");
  await expect(lab.button("Share")).toBeFocused();
});
