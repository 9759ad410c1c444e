// Every browser test runs under the strict CSP and a URL prefix, and fails on any error or foreign request.
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { serveSite } from "./server";

export { expect };

export class LabPage {
  /** The prefixes of the addresses that the page may ask for. */
  readonly sites: string[] = [];

  constructor(readonly page: Page) {}

  /** Opens the page and waits for the editor, which is the last part to load. */
  async open(query = "") {
    await this.page.goto(`./${query}`);
    await expect(this.editor).toBeVisible();
  }

  get editor() {
    return this.page.getByRole("textbox", { name: "Manifest" });
  }

  pods(filter = "") {
    return this.page.locator(`[data-pod]${filter}`);
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  prompt(pane = 0) {
    return this.page.getByRole("textbox", { name: "Command" }).nth(pane);
  }

  log(pane = 0) {
    return this.page.getByRole("log").nth(pane);
  }

  async run(command: string, pane = 0) {
    await this.prompt(pane).fill(command);
    await this.prompt(pane).press("Enter");
  }

  podNames() {
    return this.pods().evaluateAll((pods) => pods.map((pod) => pod.getAttribute("data-pod")));
  }

  /** Presses one of the timeline's buttons. On a slow machine its work spans several frames. */
  async travel(name: string) {
    await this.button(name).click();
    await expect(this.page.locator(".working")).toHaveCount(0);
  }

  /** Skips ahead on a paused clock until something shows. */
  async skipUntil(shown: Locator) {
    await expect(async () => {
      if (!(await shown.isVisible())) await this.travel("Skip ahead");
      expect(await shown.isVisible()).toBe(true);
    }).toPass({ intervals: [0] });
  }

  async write(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }
}

export const test = base.extend<{ lab: LabPage }, { site: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await serveSite();
      await use(server.url);
      server.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site),
  lab: [
    async ({ page, site }, use) => {
      const faults: string[] = [];
      page.on("pageerror", (error) => faults.push(error.message));
      // The console is also where Chromium reports CSP violations and failed loads.
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      const lab = new LabPage(page);
      lab.sites.push(site);
      page.on("request", (request) => {
        if (!lab.sites.some((site) => request.url().startsWith(site))) faults.push(`request to ${request.url()}`);
      });
      await use(lab);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});
