// Serves dist/ as a careful host would: under a prefix, compressed, with a strict CSP.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const PREFIX = "/docs/v2/lab/";
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
/** Someone else's page, which holds no lab until a test adds one. */
const BLANK_PAGE = '<!doctype html><title>Host</title><link rel="icon" href="icon.svg"><body></body>';

export async function serveSite(folder = "dist", policy = POLICY) {
  const content = async (name: string) =>
    gzipSync(name === "blank.html" ? BLANK_PAGE : await readFile(join(folder, name)));
  const files = new Map<string, Promise<Buffer>>();
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const name = pathname.slice(PREFIX.length) || "index.html";
    if (pathname.startsWith(PREFIX) && !files.has(name)) files.set(name, content(name));
    const body = pathname.startsWith(PREFIX) && (await files.get(name)?.catch(() => undefined));
    if (!body) return response.writeHead(404).end();
    const type = TYPES[extname(name)] ?? "text/plain";
    response.setHeader("access-control-allow-origin", "*");
    response.writeHead(200, { "content-type": type, "content-encoding": "gzip", "content-security-policy": policy });
    response.end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}`;
  return { url, forget: () => files.clear(), close: () => server.close() };
}
