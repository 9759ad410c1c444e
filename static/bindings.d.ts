// What src/ui/ exports through wasm-bindgen. The build supplies the module itself.
declare module "bindings" {
  /**
   * Starts a new engine, which the other exports then belong to (see build/bindings.js). `supply` is asked for each
   * module of imports that is not wasm-bindgen's own, and the bindings call what `guard` makes of the exports.
   */
  export function instantiate(
    source: WebAssembly.Module | Promise<Response>,
    supply: (name: string) => WebAssembly.ModuleImports,
    guard: (exports: WebAssembly.Exports) => object,
  ): Promise<WebAssembly.WebAssemblyInstantiatedSource>;

  export function decodeFile(bytes: Uint8Array): string;
  export function rescuedScript(fields: string[]): string;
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
/** static/styles/tutorial.css, bundled. */
declare const TUTORIAL_STYLES: string;
/** static/styles/recovery.css, bundled. */
declare const RECOVERY_STYLES: string;
