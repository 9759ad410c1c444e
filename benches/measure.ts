// What the cases measure with: Chromium's own counters, and the native benchmark.
import { execFileSync } from "node:child_process";
import type { Page } from "@playwright/test";

export const MIB = 1 << 20;

export interface Scripts {
  setUp: string;
  timed: string;
}

function askNative(...words: (string | number)[]) {
  const command = ["bench", "--quiet", "--bench", "rollout", "--", ...words.map(String)];
  return JSON.parse(execFileSync("cargo", command, { encoding: "utf8" }));
}

/** The scripts of a case in rollout/cases.rs. */
export const scriptsOf = (name: string, size: number): Scripts => askNative("scripts", name, size);

/** Its median CPU time natively, and the most memory that the process held. */
export function natively(name: string, size: number, runs: number): { milliseconds: number; bytes: number } {
  return askNative("measure", name, size, runs);
}

/** The milliseconds that the page's main thread spends on a core during some work. */
export async function cpuTime(page: Page, work: () => Promise<unknown>) {
  const protocol = await page.context().newCDPSession(page);
  await protocol.send("Performance.enable");
  const read = async () => {
    const { metrics } = await protocol.send("Performance.getMetrics");
    return (metrics.find(({ name }) => name === "ThreadTime")?.value ?? Number.NaN) * 1000;
  };
  const start = await read();
  await work();
  const spent = (await read()) - start;
  await protocol.detach();
  return spent;
}

type Noted = typeof globalThis & { wasmMemory: WebAssembly.Memory };

/** Runs before the page's scripts. The engine does not give out its memory, but its bindings ask for the buffer. */
export function noteWasmMemory() {
  const { prototype } = WebAssembly.Memory;
  const read = Object.getOwnPropertyDescriptor(prototype, "buffer")?.get;
  Object.defineProperty(prototype, "buffer", {
    get() {
      (globalThis as Noted).wasmMemory = this;
      return read?.call(this);
    },
  });
}

/** The size of a fresh page's WebAssembly memory. It never shrinks, so this is the most that the engine has held. */
export const wasmBytes = (page: Page) => page.evaluate(() => (globalThis as Noted).wasmMemory.buffer.byteLength);

/** Measures one after another, since two at once would disturb each other. */
export async function inTurn<Input, Output>(inputs: Input[], measure: (input: Input) => Promise<Output>) {
  const outputs: Output[] = [];
  for (const input of inputs) outputs.push(await measure(input));
  return outputs;
}

export const median = (values: number[]) => values.toSorted((left, right) => left - right)[values.length >> 1];
