// Cuts the wasm in two: the functions that the opening scene runs, and the rest, which static/loader.ts adds later.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { moveLateData } from "./late-data.js";
import { rehearse } from "./rehearse.js";
import { tightenSeam } from "./seam.js";

/** @param {string[]} options */
const wasmSplit = (...options) => execFileSync("wasm-split", options, { stdio: "inherit" });

/**
 * @param {string} site The folder of a built site, which is changed in place.
 * @param {string} map The linker's map of the engine.
 */
export async function split(site, map) {
  const engine = join(site, "rollout-lab-web_bg.wasm");
  const scratch = mkdtempSync(join(tmpdir(), "rollout-lab-"));
  const [whole, profile] = [join(scratch, "whole.wasm"), join(scratch, "profile")];
  const code = readFileSync(engine);
  writeFileSync(whole, code);

  wasmSplit(whole, "--instrument", "-o", engine);
  const visits = (await rehearse(site)).map((bytes, index) => {
    writeFileSync(profile + index, bytes);
    return profile + index;
  });
  wasmSplit("--merge-profiles", ...visits, "-o", profile);

  // The parts fit only each other, so the first names the second by a hash, and no cache can mix two builds.
  const hash = createHash("sha256").update(code).update(readFileSync(profile)).digest("hex");
  const rest = `rest-${hash.slice(0, 8)}.wasm`;
  wasmSplit(whole, "--profile", profile, "--placeholder-namespace", rest, "-o1", engine, "-o2", join(site, rest));
  // What is left has fewer callers, so a second pass finds more to inline and drop.
  // Low memory is the far end of the stack.
  const passes = ["-Oz", "--one-caller-inline-max-function-size", "20", "--low-memory-unused"];
  execFileSync("wasm-opt", [engine, ...passes, "-o", engine]);
  moveLateData(engine, join(site, rest), map);
  tightenSeam(engine, join(site, rest), rest, code);
  rmSync(scratch, { recursive: true });
}
