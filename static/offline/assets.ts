// Stands in for static/assets.ts in the offline file, which holds every other file, gzipped and in Base64.

export const locate = (name: string) => new URL(name, location.href).href;

export async function fetchAsset(name: string) {
  const holder = document.querySelector<HTMLElement>(`script[data-name="${CSS.escape(name)}"]`);
  if (!holder) return new Response(null, { status: 404 });
  const { body } = await fetch(`data:;base64,${holder.textContent}`);
  const headers = { "content-type": name.endsWith(".wasm") ? "application/wasm" : "text/plain" };
  return new Response(body?.pipeThrough(new DecompressionStream("gzip")), { headers });
}
