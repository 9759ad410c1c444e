#!/usr/bin/env node
// The npm package's command: serves the built playground.
import { createReadStream, readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const USAGE = `usage: rollout-lab [--port N] [--host ADDRESS]

Serves the playground, at http://localhost:8080 by default. Port 0 takes any free one.
The commands "run" and "check" belong to the native rollout-lab, which cargo installs.`;
const SITE = fileURLToPath(new URL("../dist", import.meta.url));
/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** @param {string} message @param {number} status @returns {never} */
function fail(message, status) {
  console.error(`rollout-lab: ${message}`);
  process.exit(status);
}

function readOptions() {
  try {
    return parseArgs({
      options: {
        port: { type: "string", short: "p", default: "8080" },
        host: { type: "string", default: "127.0.0.1" },
        help: { type: "boolean", short: "h" },
      },
    }).values;
  } catch (error) {
    fail(`${/** @type {Error} */ (error).message}\n${USAGE}`, 2);
  }
}

/** Only what is listed here is served, so no request reaches another file. */
function listFiles() {
  if (!statSync(SITE, { throwIfNoEntry: false })) fail(`${SITE} is missing. Build it with ./dev build.`, 1);
  const names = readdirSync(SITE, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => statSync(join(SITE, name)).isFile());
  return new Map(files.map((name) => [`/${name.replaceAll(sep, "/")}`, join(SITE, name)]));
}

const { port, host, help } = readOptions();
if (help) {
  console.log(USAGE);
  process.exit(0);
}
if (!/^\d+$/.test(port) || Number(port) > 65535) fail(`--port takes a number from 0 to 65535, not "${port}"`, 2);

const files = listFiles();
const server = createServer((request, response) => {
  const path = request.url?.replace(/\?.*/, "");
  const file = files.get(path === "/" ? "/index.html" : `${path}`);
  if (!file) return response.writeHead(404).end("Not found\n");
  response.writeHead(200, {
    "content-type": TYPES[extname(file)] ?? "text/plain; charset=utf-8",
    // So that a documentation site on another port can embed it.
    "access-control-allow-origin": "*",
  });
  pipeline(createReadStream(file), response, () => {});
});
server.on("error", (error) => fail(`${error.message}. Choose another --port or --host.`, 1));
server.listen(Number(port), host, () => {
  const bound = /** @type {import("node:net").AddressInfo} */ (server.address());
  const name = host === "127.0.0.1" ? "localhost" : host.replace(/.*:.*/, "[$&]");
  console.log(`Rollout Lab is at http://${name}:${bound.port}/`);
});
