// Cuts the wasm in two: the functions that the opening scene runs, and the rest, which static/loader.ts adds later.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The loader relies on how this release names its imports. ./dev installs it. */
const BINARYEN = "version 121";
const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "reference-types", "sign-ext", "multivalue"];
const REHEARSAL_MILLISECONDS = 120_000;

export function split(site) {
  if (!spawnSync("wasm-split", ["--version"], { encoding: "utf8" }).stdout?.includes(BINARYEN)) {
    console.log(`Binaryen's wasm-split ${BINARYEN} is not on PATH, so the page will load all its code up front`);
    return;
  }
  const whole = join(site, "rollout-lab-web_bg.wasm");
  const scratch = mkdtempSync(join(tmpdir(), "rollout-lab-"));
  const [instrumented, profile] = [join(scratch, "instrumented.wasm"), join(scratch, "profile")];
  const wasmSplit = (...options) =>
    execFileSync("wasm-split", [whole, ...FEATURES.map((feature) => `--enable-${feature}`), ...options]);

  wasmSplit("--instrument", "-o", instrumented);
  execFileSync(process.execPath, ["static/build/rehearse.js", site, instrumented, profile], {
    stdio: "inherit",
    timeout: REHEARSAL_MILLISECONDS,
  });
  wasmSplit("--profile", profile, "-o1", whole, "-o2", join(site, "rollout-lab-rest.wasm"));
  rmSync(scratch, { recursive: true });
}
