// Someone else's site, on another origin than the lab's files and under the strict CSP that the manual gives.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { RolloutLabElement } from "../../static/api";
import { test as base } from "./lab";
import { serveSite } from "./server";

export const deployment = (name: string, image = "demo:v1", replicas = 2) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}}
spec:
  replicas: ${replicas}
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec:
      containers: [{name: app, image: "${image}"}]
`;

export const block = (language: string, text: string, attributes = "") =>
  `<pre ${attributes}><code class="language-${language}">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</code></pre>`;

/** The first fenced block of docs/embedding.md that holds this text. */
export function fromManual(text: string) {
  const blocks = readFileSync("docs/embedding.md", "utf8").matchAll(/^(`{3,})\w+\n(.*?)^\1$/gms);
  const found = [...blocks].find((block) => block[2].includes(text));
  if (!found) throw new Error(`docs/embedding.md has no block with ${text}`);
  return found[2];
}

export const call = <Result>(lab: Locator, use: (lab: RolloutLabElement) => Result) => lab.evaluate(use);
export const readyPods = (within: Locator | Page) => within.locator('[data-pod][data-ready="true"]');

interface HostSite {
  /** Serves a page with this body, and gives its first lab. */
  open(body: string, files?: Record<string, string | Buffer>): Promise<Locator>;
}

const STYLES = "body { margin: 0 auto; max-width: 640px } .gap { height: 3000px }";

export const test = base.extend<{ host: HostSite }>({
  host: async ({ page, lab, site }, use, info) => {
    const [folder, { origin }] = [info.outputPath("site"), new URL(site)];
    const policy = `default-src 'self'; script-src 'self' ${origin} 'wasm-unsafe-eval'; connect-src 'self' ${origin}; frame-src ${origin}`;
    const server = await serveSite(folder, policy);
    lab.sites.push(server.url);
    mkdirSync(folder, { recursive: true });
    await use({
      async open(body, files = {}) {
        const script = body.includes("<iframe") || body.includes("<script") ? "" : `${site}rollout-lab.js`;
        const head = `<title>Host</title><link rel="icon" href="icon.svg"><link rel="stylesheet" href="host.css">
          ${script && `<script type="module" src="${script}" blocking="render"></script>`}`;
        const html = `<!doctype html><html lang="en"><meta charset="utf-8">${head}<body>${body}</body></html>`;
        const all = { "index.html": html, "icon.svg": "<svg/>", "host.css": STYLES, ...files };
        for (const [name, content] of Object.entries(all)) writeFileSync(join(folder, name), content);
        server.forget();
        await page.goto(server.url);
        return page.locator("rollout-lab").first();
      },
    });
    server.close();
  },
});
