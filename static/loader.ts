// Loads the engine, which all the labs of a page share, and loads it anew after a trap.
//
// The engine may come in two parts (see build/split.js). The first draws the opening scene. For every other function
// it imports a placeholder, under the name of the file with the rest, which then overwrites them in the first's tables.
import { installDescriptions, instantiate } from "bindings";
import { fetchAsset, locate } from "./assets";
import { failure } from "./failure";

function notLoaded(name: string, status?: number) {
  return status
    ? failure("{} could not be loaded (status {})", name, status)
    : failure("{} could not be loaded (no answer)", name);
}

/** Fetches one of the lab's own files. */
export async function loadAsset(name: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetchAsset(name, signal).catch(() => undefined);
  if (!response?.ok) throw notLoaded(name, response?.status);
  return response;
}

/** The page's input queues up behind this request, so none is lost. */
function loadAssetBlocking(name: string) {
  const request = new XMLHttpRequest();
  request.open("GET", locate(name), false);
  // A blocking request can give only text. In this encoding, a letter's low byte is the file's byte.
  request.overrideMimeType("text/plain; charset=x-user-defined");
  try {
    request.send();
  } catch {
    throw notLoaded(name);
  }
  if (request.status !== 200) throw notLoaded(name, request.status);
  return Uint8Array.from(request.responseText, (letter) => letter.charCodeAt(0));
}

let first: WebAssembly.Exports;
/** The file with the rest of the engine, while that is missing. */
let missing: string | undefined;
/** Ends the background download when a blocking one has overtaken it, with the error if that one failed. */
const overtaken = new AbortController();

/** What has been downloaded, for starting again without a network. */
const cached: { first?: WebAssembly.Module; rest?: WebAssembly.Module; fields?: string } = {};
const loads = new Map<unknown, Promise<void>>();

/** Has a `trap` event for each time that the engine stops. */
export const engineEvents = new EventTarget();

/**
 * Rust here does not unwind, so whatever is thrown through the engine leaves its memory unsound. After that its
 * functions do nothing, since timers and finalizers go on calling them.
 */
function guard(exports: WebAssembly.Exports) {
  let hasStopped = false;
  const stop = () => {
    hasStopped = true;
    loads.clear();
    queueMicrotask(() => engineEvents.dispatchEvent(new Event("trap")));
  };
  const guarded =
    (call: CallableFunction) =>
    (...parameters: unknown[]) => {
      try {
        return hasStopped ? 0 : call(...parameters);
      } catch (error) {
        if (!hasStopped) stop();
        throw error;
      }
    };
  const entries = Object.entries(exports);
  return Object.fromEntries(
    entries.map(([name, value]) => [name, typeof value === "function" ? guarded(value) : value]),
  );
}

function addRest(rest: WebAssembly.Module) {
  if (!missing) return;
  cached.rest = rest;
  // The constants that only the rest uses are zeros until now (see build/late-data.js).
  for (const late of WebAssembly.Module.customSections(rest, "late")) {
    const memory = new Uint8Array((first.memory as WebAssembly.Memory).buffer, new DataView(late).getUint32(0, true));
    new Uint8Array(late, 4).forEach((byte, at) => {
      if (byte) memory[at] = byte;
    });
  }
  // The first part lends its functions through a table, and the rest has their names (see build/seam.js).
  const names = new TextDecoder().decode(WebAssembly.Module.customSections(rest, "shared")[0]).split(" ");
  const shared = names.map((name, slot) => [name, (first.shared as WebAssembly.Table).get(slot)]);
  new WebAssembly.Instance(rest, { primary: { ...first, ...Object.fromEntries(shared) } });
  missing = undefined;
}

function placeholders(file: string) {
  missing = file;
  // Someone has been quicker than the download, and wasm cannot wait.
  const call = (slot: number, parameters: unknown[]) => {
    try {
      addRest(new WebAssembly.Module(loadAssetBlocking(file)));
      overtaken.abort();
    } catch (error) {
      overtaken.abort(error);
      throw error;
    }
    const tables = Object.values(first).filter((value) => value instanceof WebAssembly.Table);
    return tables.at(-1)?.get(slot)(...parameters);
  };
  // They have no names, and are asked for in the order of their slots.
  let slots = 0;
  const get = () => {
    const slot = slots++;
    return (...parameters: unknown[]) => call(slot, parameters);
  };
  return new Proxy({}, { get });
}

/** Once for each start of the engine. */
function once(load: () => Promise<void>) {
  return () => {
    const loading = loads.get(load) ?? load();
    loads.set(load, loading);
    return loading;
  };
}

/** Enough to draw a lab. Every lab on a page shares one download and one instance of the code. */
export const loadOpening = once(async () => {
  if (typeof WebAssembly !== "object") {
    throw failure("it needs WebAssembly, which this browser lacks or has turned off");
  }
  const source = cached.first ?? loadAsset("rollout-lab-web_bg.wasm");
  const { instance, module } = await instantiate(source, placeholders, guard);
  [first, cached.first] = [instance.exports, module];
  if (cached.rest) addRest(cached.rest);
});

/** All of the engine's code. */
export const loadEngine = once(async () => {
  await loadOpening();
  if (!missing) return;
  try {
    const response = await loadAsset(missing, overtaken.signal);
    addRest(await WebAssembly.compile(await response.arrayBuffer()));
  } catch (error) {
    if (missing) throw overtaken.signal.reason ?? error;
  }
});

/** The engine, and the documentation of every field. */
export const loadEverything = once(async () => {
  const loadFields = async () => cached.fields ?? (await loadAsset("fields.txt")).text();
  [cached.fields] = await Promise.all([loadFields(), loadEngine()]);
  installDescriptions(cached.fields);
});

/** What the first pod does not need waits for this. */
export function afterPaint() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}
