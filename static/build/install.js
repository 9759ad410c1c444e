// Installs the npm packages when they are missing or older than the lock file.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.log("Installing npm packages");
  execSync("npm ci --ignore-scripts", { stdio: "inherit" });
}
