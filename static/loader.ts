// The one place that knows where the lab's files are: beside this script, wherever it is served from.
//
// The engine comes in two parts (see build/split.js). The first draws the opening scene. In place of every other
// function it has a placeholder, until the rest fills in its table.
import init, { addImports, installDescriptions } from "bindings";

const REST = "rollout-lab-rest.wasm";

const locate = (name: string) => new URL(name, import.meta.url);

async function loadAsset(name: string): Promise<Response> {
  const response = await fetch(locate(name));
  if (!response.ok) throw new Error(`${name} could not be loaded (status ${response.status})`);
  return response;
}

let opening: Promise<void> | undefined;
let everything: Promise<unknown> | undefined;
let primary: WebAssembly.Exports;
let isRestMissing = false;

/** Enough to draw a lab. Every lab on a page shares one download and one instance of the code. */
export function loadOpening(): Promise<void> {
  opening ??= (async () => {
    if (typeof WebAssembly !== "object") {
      throw new Error("it needs WebAssembly, which this browser lacks or has turned off");
    }
    addImports({ placeholder: new Proxy({}, { get: (_, slot) => placeholder(Number(slot)) }) });
    primary = await init({ module_or_path: loadAsset("rollout-lab-web_bg.wasm") });
  })();
  return opening;
}

/** The rest of the code, and the documentation of every field. */
export async function loadEverything(): Promise<void> {
  await loadOpening();
  everything ??= Promise.all([loadRest(), loadAsset("fields.txt").then((response) => response.text())]).then(
    ([, descriptions]) => installDescriptions(descriptions),
  );
  await everything;
}

async function loadRest() {
  if (isRestMissing) addRest(await WebAssembly.compile(await (await loadAsset(REST)).arrayBuffer()));
}

function addRest(rest: WebAssembly.Module) {
  if (isRestMissing) new WebAssembly.Instance(rest, { primary });
  isRestMissing = false;
}

function placeholder(slot: number) {
  isRestMissing = true;
  return (...parameters: unknown[]) => {
    // Someone has been quicker than the download. Wasm cannot wait, so this request has to block.
    const request = new XMLHttpRequest();
    request.open("GET", locate(REST), false);
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    addRest(new WebAssembly.Module(Uint8Array.from(request.responseText, (letter) => letter.charCodeAt(0))));
    const tables = Object.values(primary).filter((value) => value instanceof WebAssembly.Table);
    return tables.at(-1)?.get(slot)(...parameters);
  };
}
