// The one place that knows where the lab's files are: beside this script, wherever it is served from.
// The offline file has static/offline/assets.ts in its place.

export const locate = (name: string) => new URL(name, import.meta.url).href;

export const fetchAsset = (name: string, signal?: AbortSignal) => fetch(locate(name), { signal });
