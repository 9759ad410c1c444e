// What src/ui/ exports through wasm-bindgen. The build supplies the module itself.
declare module "bindings" {
  export default function init(options: { module_or_path: Promise<Response> }): Promise<WebAssembly.Exports>;
  /** Added by build/bundle.js: `supply` is asked for each module of imports that is not wasm-bindgen's own. */
  export function supplyImports(supply: (name: string) => WebAssembly.ModuleImports): void;

  export function installDescriptions(text: string): void;

  export class MountedLab {
    constructor(root: Element, host: import("./host").Host);
    unmount(): void;
  }

  export class HeadlessLab {
    constructor(seed?: bigint);
    run(script: string): { output: string; status: number };
    free(): void;
  }

  export interface Assistant {
    opened(): void;
    edit(text: string): void;
    pasted(piece: string, before: string): void;
    apply(): void;
    complete(text: string, position: number): import("@codemirror/autocomplete").CompletionResult;
    hover(text: string, position: number): { from: number; to: number; title: string; description: string } | null;
    importFile(name: string, bytes: Uint8Array): void;
    free(): void;
  }
}

/** static/styles/lab.css, bundled. */
declare const STYLES: string;
/** static/styles/code.css, bundled. */
declare const EDITOR_STYLES: string;
