// The main path through the page, in Firefox. Playwright drives only its own build of that, so Puppeteer does it here.
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import puppeteer, { type Page } from "puppeteer-core";
import { serveSite } from "./server";

const inLab = (selector: string) => `rollout-lab >>> ${selector}`;
const count = (page: Page, selector: string) => () => page.$$eval(inLab(selector), (all) => all.length);
const text = (page: Page, selector: string) => () => page.$$eval(inLab(selector), (all) => all[0]?.textContent);
const click = (page: Page, selector: string) => page.locator(inLab(selector)).setTimeout(0).click();

async function pressWithControl(page: Page, key: "a" | "Enter") {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

async function rollOut(page: Page) {
  await expect.poll(count(page, '[data-image="demo:v1"][data-ready="true"]')).toBe(4);
  await expect.poll(count(page, ".cm-content")).toBe(1);
  const readyCounts = await page.evaluateHandle(() => {
    const [root, counts] = [document.querySelector("rollout-lab")?.shadowRoot as ShadowRoot, [] as number[]];
    const count = () => counts.push(root.querySelectorAll('[data-endpoint][data-ready="true"]').length);
    new MutationObserver(count).observe(root, { subtree: true, childList: true, attributes: true });
    return counts;
  });
  const line = readFileSync("static/example.yaml", "utf8")
    .split("\n")
    .findIndex((line) => line.endsWith("demo:v1"));
  await click(page, `.cm-line:nth-child(${line + 1})`);
  for (const key of ["End", "Backspace", "2"] as const) await page.keyboard.press(key);
  await pressWithControl(page, "Enter");
  await expect.poll(text(page, "[role=log]")).toContain("deployment.apps/web configured");
  await expect.poll(count(page, '[data-image="demo:v2"][data-ready="true"]')).toBe(4);
  await expect.poll(count(page, "[data-pod]")).toBe(4);
  expect(Math.min(...(await readyCounts.jsonValue()))).toBe(3);
}

test("Firefox rolls out an edited image, inspects, types, rewinds, reloads and opens the offline file", async () => {
  const executablePath = process.env.FIREFOX ?? execSync("command -v firefox", { encoding: "utf8" }).trim();
  const [server, browser] = await Promise.all([serveSite(), puppeteer.launch({ browser: "firefox", executablePath })]);
  try {
    const [page, faults] = [await browser.newPage(), [] as string[]];
    page.on("pageerror", (error) => faults.push(`${error}`));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(`${server.url}?speed=5`);
    await rollOut(page);

    await click(page, "[data-pod]");
    await expect.poll(text(page, ".inspector pre")).toContain("demo:v2");
    await click(page, 'button[title$=" unready"]');
    await expect.poll(count(page, '[data-endpoint][data-ready="false"]')).toBe(1);
    await click(page, ".screen textarea");
    await page.keyboard.type("kubectl get service web\n");
    await expect.poll(text(page, "[role=log]")).toContain("ClusterIP");
    await page.focus(inLab("[type=range]"));
    await page.keyboard.press("Home");
    await page.keyboard.press("PageUp");
    await expect.poll(count(page, '[data-image="demo:v1"]')).toBe(4);
    await page.reload();
    await expect.poll(text(page, ".cm-content")).toContain("demo:v2");

    await page.goto(`${pathToFileURL("dist/rollout-lab-offline.html")}`);
    await expect.poll(text(page, ".cm-content")).toContain("demo:v1");
    await expect.poll(count(page, "[data-pod]")).toBe(4);
    expect(faults).toEqual([]);
  } finally {
    await browser.close();
    server.close();
  }
});
