// Opens a built site in a stand-in for a browser, and writes down which wasm functions that took.
// usage: node rehearse.js SITE INSTRUMENTED_WASM PROFILE
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { GlobalRegistrator } from "@happy-dom/global-registrator";

const [site, instrumented, profile] = process.argv.slice(2);
/** Each visit's attributes, and the virtual minutes that it stays. The second finds the first one's drafts. */
const VISITS = [
  ["standalone", 0],
  ["standalone", 0],
  ["empty", 0],
  ["paused seed=2 theme=dark", 0],
  ["speed=60", 2],
];
const { Response, URL } = globalThis;

GlobalRegistrator.register({ url: "http://localhost/" });
let wasm;
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = async (...source) => {
  const result = await instantiateStreaming(...source);
  wasm = result.instance.exports;
  return result;
};
Object.assign(globalThis, {
  Response,
  URL,
  Window: { [Symbol.hasInstance]: (value) => value === globalThis },
  fetch: async () => new Response(readFileSync(instrumented), { headers: { "content-type": "application/wasm" } }),
  // No frame is ever painted, so nothing that waits for the first one runs.
  requestAnimationFrame() {},
  ResizeObserver: class {
    constructor(callback) {
      this.observe = () => setTimeout(callback);
    }
  },
});

addEventListener("error", () => process.exit(1));

await import(pathToFileURL(join(site, "rollout-lab.js")));
for (const [attributes, minutes] of VISITS) {
  const holder = document.body.appendChild(document.createElement("div"));
  holder.innerHTML = `<rollout-lab ${attributes}></rollout-lab>`;
  const find = (selector) => holder.firstChild.shadowRoot.querySelector(selector);
  await until(() => find("[role=alert]") || Number.parseInt(find("[role=timer]")?.textContent, 10) >= minutes);
  if (find("[role=alert]")) throw new Error(find("[role=alert]").textContent);
  find("[data-pod]")?.dispatchEvent(new Event("animationend", { bubbles: true, composed: true }));
}

const PROFILE_PAGES = 4;
const start = wasm.memory.grow(PROFILE_PAGES) * 65536;
const length = wasm.__write_profile(start, PROFILE_PAGES * 65536);
writeFileSync(profile, new Uint8Array(wasm.memory.buffer, start, length));
process.exit();

async function until(isDone) {
  while (!isDone()) await new Promise((resolve) => setTimeout(resolve, 20));
}
