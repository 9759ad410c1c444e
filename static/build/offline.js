// Packs a whole site into one HTML file that works over file://, where a page may fetch nothing.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { gzipSync } from "node:zlib";

/** The page has these inline, or no use for them. */
const LEFT_OUT = /\.(js|html|d\.ts)$|^(page\.css|icon\.svg)$/;

/** @type {import("esbuild").Plugin} */
export const packedAssets = {
  name: "packed assets",
  setup: (build) => build.onResolve({ filter: /\/assets$/ }, () => ({ path: resolve("static/offline/assets.ts") })),
};

/**
 * @param {string} site The folder of a built site whose engine is whole.
 * @param {string} script All of its JavaScript in one piece, built with `packedAssets`.
 * @param {number} level How hard to compress.
 */
export function writeOfflineFile(site, script, level) {
  /** @param {string} name */
  const read = (name) => readFileSync(join(site, name));
  const names = readdirSync(site, { recursive: true, encoding: "utf8" }).map((name) => name.replaceAll(sep, "/"));
  const assets = names
    .filter((name) => !LEFT_OUT.test(name) && statSync(join(site, name)).isFile())
    .sort()
    .map((name) => {
      const data = gzipSync(read(name), { level }).toString("base64");
      return `<script type="application/gzip" data-name="${name}">${data}</script>\n`;
    });
  // esbuild escapes what would end the script, but not the start of a comment, which can hide its end.
  const inline = script.replaceAll("<!--", "\\x3c!--");
  /** @type {[RegExp, string][]} */
  const changes = [
    [/<link rel="preload"[^>]*>/, ""],
    [/href="icon.svg"/, `href="data:image/svg+xml;base64,${read("icon.svg").toString("base64")}"`],
    [/<link rel="stylesheet"[^>]*>/, `<style>${read("page.css")}</style>`],
    [/<script type="module"[^>]*><\/script>/, ""],
    [/<\/body>/, `${assets.join("")}<script type="module">${inline}</script></body>`],
  ];
  const page = changes.reduce((page, [pattern, text]) => page.replace(pattern, () => text), `${read("index.html")}`);
  writeFileSync(join(site, "rollout-lab-offline.html"), page);
}
