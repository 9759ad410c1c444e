// The one place that knows where the lab's files are: beside this script, wherever it is served from.
import init, { installDescriptions } from "bindings";

async function loadAsset(name: string): Promise<Response> {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name} could not be loaded (status ${response.status})`);
  return response;
}

let engine: Promise<unknown> | undefined;

/** Every lab on a page shares one download and one instance of the code. */
export async function loadEngine(): Promise<void> {
  if (typeof WebAssembly !== "object") {
    throw new Error("it needs WebAssembly, which this browser lacks or has turned off");
  }
  engine ??= init({ module_or_path: loadAsset("rollout-lab-web_bg.wasm") });
  await engine;
}

let descriptions: Promise<void> | undefined;

/** The documentation of every field, which no pod has to wait for. */
export function loadDescriptions(): Promise<void> {
  descriptions ??= loadAsset("fields.txt").then(async (response) => installDescriptions(await response.text()));
  return descriptions;
}
