// Drives the page. Playwright's own waiting would search the page again and again, on the thread that is being timed.
import { deflateSync } from "node:zlib";
import type { Page } from "@playwright/test";
import type { LabPage } from "../tests/browser/lab";

/** The fragment of a link to a session in which each script starts at its second, and which ends at `seconds`. */
export function linkTo(scripts: [second: number, script: string][], seconds: number) {
  const log = scripts.map(([second, run]) => ({ at: second * 1000, run, terminal: 1, scripted: true }));
  const session = { version: 1, seed: "1", at: seconds * 1000, end: seconds * 1000, log };
  return `#session=1.${deflateSync(JSON.stringify(session)).toString("base64url")}`;
}

/** Ends after the next frame has been drawn. */
export function drawn(page: Page) {
  return page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
}

/** Ends when the lab has drawn something that matches a CSS selector. */
export async function shown(page: Page, selector: string) {
  const isShown = (selector: string) => document.querySelector("rollout-lab")?.shadowRoot?.querySelector(selector);
  await page.waitForFunction(isShown, selector, { polling: 20, timeout: 0 });
  await drawn(page);
}

let scriptsTyped = 0;

/** Types a script into the terminal, and gives what presses Enter and ends when its output has been drawn. */
export async function typed(lab: LabPage, script: string) {
  const mark = `ended-${++scriptsTyped}-with-`;
  await lab.prompt().fill(`${script}; echo ${mark}$?`);
  const log = await lab.log().elementHandle();
  return async () => {
    await lab.page.keyboard.press("Enter");
    const findStatus = ({ log, mark }: { log: Node | null; mark: string }) =>
      log?.textContent?.match(`${mark}(\\d+)`)?.[1];
    const status = await lab.page.waitForFunction(findStatus, { log, mark }, { polling: 20, timeout: 0 });
    if ((await status.jsonValue()) !== "0") throw new Error((await log?.innerText())?.slice(-1000));
    await drawn(lab.page);
  };
}

/** Puts one lab in a blank page. It ends once that has started. */
export async function embedded(page: Page, attributes: Record<string, string>) {
  const add = async ({ script, attributes }: { script: string; attributes: Record<string, string> }) => {
    await import(script);
    const lab = document.createElement("rollout-lab");
    for (const [name, value] of Object.entries(attributes)) lab.setAttribute(name, value);
    await new Promise((resolve) => document.body.appendChild(lab).addEventListener("ready", resolve));
    return lab;
  };
  return page.evaluateHandle(add, { script: "./rollout-lab.js", attributes });
}
