// These pages are expected to log a trap, which `page` would not forgive.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { BrowserContext } from "@playwright/test";
import { expect, LabPage, test } from "./lab";
import { exposeEngineMemory, fillEngineMemory } from "./memory";

const GREEDY = "seq 900000 | sort | wc -l";

async function workThenTrap(context: BrowserContext, isAlwaysFull: boolean) {
  const lab = new LabPage(await context.newPage());
  await lab.page.addInitScript(exposeEngineMemory);
  await lab.open("?speed=10");
  await lab.run("kubectl scale deploy/web --replicas=6; echo kept >notes.txt");
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(6);
  await lab.prompt().fill(GREEDY);
  await lab.write("# typed at the last moment");
  await lab.page.evaluate(fillEngineMemory, isAlwaysFull);
  await lab.prompt().press("Enter");
  return lab;
}

test("after a trap the page says so, keeps files and cluster, offers the session and works on", async ({ context }) => {
  const lab = await workThenTrap(context, false);
  await expect(lab.page.getByRole("alert")).toContainText("stopped because of an internal error");
  await expect(lab.editor).toHaveText("# typed at the last moment");
  await expect(lab.button("notes.txt")).toBeVisible();

  const [file] = await Promise.all([lab.page.waitForEvent("download"), lab.button("Download the session").click()]);
  const script = readFileSync(await file.path(), "utf8");
  expect(script).toContain("# typed at the last moment");
  const replay = execFileSync("target/debug/rollout-lab", ["run", "-"], { input: script.replace("900000", "42") });
  expect(`${replay}`).toMatch(/web scaled\n42\n$/);

  await lab.button("Play").click();
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(6);
  await lab.run("kubectl explain pod.spec.nodeName");
  await expect(lab.log()).toContainText("NodeName indicates");
  await lab.page.reload();
  await expect(lab.editor).toHaveText("# typed at the last moment");
  await expect(lab.page.getByRole("alert")).toHaveCount(0);
});

test("an engine that keeps trapping is given up, with the files on show", async ({ context }) => {
  const lab = await workThenTrap(context, true);
  const { page } = lab;
  await expect(page.getByRole("textbox", { name: "web.yaml" })).toHaveValue("# typed at the last moment");
  await expect(page.getByRole("textbox", { name: "notes.txt" })).toHaveValue("kept\n");
  await expect(page.getByRole("alert")).toContainText("internal error");
  expect(await page.evaluate("starts")).toBe(3);

  await page.evaluate("isAlwaysFull = false");
  await lab.button("Start again without these files").click();
  await expect(lab.pods()).toHaveCount(4);
});

test("a trap in a headless lab restarts the embedded ones, and that lab says that it is gone", async ({ context }) => {
  const page = await context.newPage();
  await page.addInitScript(exposeEngineMemory);
  await page.goto("embed.html?lang=ko");
  await page.evaluate(`(async () => {
    globalThis.headless = await (await import("./rollout-lab.js")).createLab();
    await document.querySelector("rollout-lab").play();
  })()`);
  await page.evaluate(fillEngineMemory, false);
  await expect(page.evaluate(`headless.run("${GREEDY}")`)).rejects.toThrow("unreachable");
  await expect(page.evaluate('headless.run("true")')).rejects.toThrow("engine has stopped");
  await expect(page.getByRole("alert")).toContainText("내부 오류");
  await expect(page.getByRole("button", { name: "재생", exact: true })).toBeVisible();
  await expect(page.locator("[data-pod]")).toHaveCount(4);
});
