// Trunk's last step: bundles the element, its styles and wasm-bindgen's bindings into rollout-lab.js,
// adds the languages and the field documentation, packs the offline file and, when asked to, splits the wasm.
import { execFileSync, execSync } from "node:child_process";
import { copyFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { adaptBindings } from "./bindings.js";
import { packedAssets, writeOfflineFile } from "./offline.js";
import { split } from "./split.js";

const site = process.env.TRUNK_STAGING_DIR;
if (!site) throw new Error("Trunk runs this script: try ./dev build");
const isRelease = process.env.TRUNK_PROFILE === "release";
const bindings = join(site, "rollout-lab-web.js");
const shared = { bundle: true, minify: true, target: ["chrome123", "firefox121", "safari17.5"] };

/** @param {string} name */
async function styles(name) {
  const { outputFiles } = await build({ ...shared, entryPoints: [`static/styles/${name}.css`], write: false });
  return JSON.stringify(outputFiles[0]?.text);
}

adaptBindings(bindings, join(site, "rollout-lab-web_bg.wasm"));
const define = {
  STYLES: await styles("lab"),
  EDITOR_STYLES: await styles("code"),
  TUTORIAL_STYLES: await styles("tutorial"),
  RECOVERY_STYLES: await styles("recovery"),
};
/** @type {import("esbuild").BuildOptions} */
const script = { ...shared, entryPoints: ["static/rollout-lab.ts"], format: "esm", alias: { bindings }, define };
await build({ ...script, outdir: site, splitting: true });
const offline = await build({ ...script, write: false, plugins: [packedAssets] });
copyFileSync("static/api.d.ts", join(site, "rollout-lab.d.ts"));
rmSync(bindings);
await build({ ...shared, entryPoints: ["static/styles/classroom.css"], outdir: site });
execFileSync(process.execPath, ["static/build/languages.js", site], { stdio: "inherit" });

/**
 * build.rs writes the file into a folder whose name only Cargo knows, so take the newest.
 * @param {string} name
 */
function newestBuildOutput(name) {
  const { target_directory } = JSON.parse(execSync("cargo metadata --no-deps --format-version 1").toString());
  const builds = join(target_directory, "wasm32-unknown-unknown", isRelease ? "web" : "debug", "build");
  /** @param {string} path */
  const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const paths = readdirSync(builds).map((folder) => join(builds, folder, "out", name));
  return paths.reduce((newest, path) => (changedAt(path) > changedAt(newest) ? path : newest));
}

copyFileSync(newestBuildOutput("fields.txt"), join(site, "fields.txt"));
writeOfflineFile(site, offline.outputFiles[0]?.text ?? "", isRelease ? 9 : 1);
if (process.env.SPLIT_WASM) await split(site, newestBuildOutput("link.map"));
