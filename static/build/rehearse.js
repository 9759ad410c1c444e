// Opens a site in Chromium as visitors do, to learn which wasm functions run before anyone touches the page.
import { join } from "node:path";
import { chromium } from "@playwright/test";

const VISITS = [
  { query: "", width: 1440 },
  { query: "?empty", width: 1024 },
  { query: "?paused", width: 1440 },
  { query: "?lang=ko", width: 1440 },
  { query: "?seed=2&speed=60&theme=dark", width: 390 },
];
/** The lab's own clock waits for the late files, so this runs only what the page does around its first frame. */
const IDLE_TIME = "00:05";
/** What the page loads after its first paint. It never arrives here. */
const LATE_FILE = /^(fields\.txt|editor-.*)$/;

/** Runs in the page. */
function exposeProfile() {
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...source) => {
    const result = await instantiateStreaming(...source);
    const memory = /** @type {WebAssembly.Memory} */ (result.instance.exports.memory);
    const write = /** @type {(start: number, room: number) => number} */ (result.instance.exports.__write_profile);
    const takeProfile = () => {
      const start = memory.buffer.byteLength;
      memory.grow(16);
      return [...new Uint8Array(memory.buffer, start, write(start, memory.buffer.byteLength - start))];
    };
    Object.assign(globalThis, { takeProfile });
    return result;
  };
}

/**
 * Gives a profile for each visit.
 * @param {string} site The folder of a site whose wasm has been through `wasm-split --instrument`.
 */
export async function rehearse(site) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
  const page = await browser.newPage({ baseURL: "http://localhost/" });
  page.setDefaultTimeout(180_000);
  page.on("pageerror", (error) => {
    throw error;
  });
  await page.clock.install();
  await page.addInitScript(exposeProfile);
  await page.route("**", (route) => {
    const name = new URL(route.request().url()).pathname.slice(1) || "index.html";
    if (!LATE_FILE.test(name)) route.fulfill({ path: join(site, name) });
  });

  const profiles = [];
  for (const { query, width } of VISITS) {
    await page.setViewportSize({ width, height: 900 });
    await page.goto(query);
    await page.getByRole("timer").waitFor();
    await page.clock.runFor(IDLE_TIME);
    // This ends the animations and waits for a real frame, so their listeners and the size observers run too.
    await page.screenshot({ animations: "disabled" });
    profiles.push(Uint8Array.from(await page.evaluate("takeProfile()")));
  }
  await browser.close();
  return profiles;
}
