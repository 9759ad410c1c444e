// Stands in for the editor at once, and fetches CodeMirror and the rest of the engine after the first paint.
import type { Assistant } from "bindings";
import { afterPaint, loadEngine, loadEverything } from "../loader";
import type { Words } from "../words";
import type { Editor } from "./editor";

/** One byte more than the lab accepts, so that it can refuse a larger file without reading it all. */
const READ_BYTES = 4 * 1024 * 1024 + 1;

export class LazyEditor {
  readonly #parent: HTMLElement;
  #assistant?: Assistant;
  #editor?: Editor;
  #shown: Parameters<Editor["show"]> = [0, ""];

  constructor(parent: HTMLElement, assistant: Assistant, words: Words, isReadOnly: boolean) {
    this.#parent = parent;
    this.#assistant = assistant;
    afterPaint().then(() => this.#load(words, isReadOnly));
  }

  async #load(words: Words, isReadOnly: boolean) {
    // Until the engine is whole a click can block, so its download goes first and alone.
    const [module] = await loadEngine()
      .then(() => Promise.all([import("./editor"), loadEverything()]))
      .catch(() => []);
    if (!this.#assistant || !this.#parent.isConnected) return;
    this.#parent.textContent = module ? "" : words.say("The editor could not be loaded. Reload the page to try again.");
    this.#editor = module && new module.Editor(this.#parent, this.#assistant, words, isReadOnly);
    this.#editor?.show(...this.#shown);
    if (module) this.#assistant.opened();
  }

  show(...shown: Parameters<Editor["show"]>) {
    this.#shown = shown;
    if (this.#editor) this.#editor.show(...shown);
    else this.#parent.textContent = shown[1];
  }

  light(position?: number) {
    this.#editor?.light(position);
  }

  goTo(position: number) {
    this.#editor?.goTo(position);
  }

  pickFiles() {
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.addEventListener("change", () => this.#import(picker.files));
    picker.click();
  }

  dropFiles(event: DragEvent) {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    this.#import(event.dataTransfer.files);
  }

  async #import(files: FileList | null) {
    for (const file of [...(files ?? [])]) {
      const bytes = await file.slice(0, READ_BYTES).arrayBuffer();
      this.#assistant?.importFile(file.name, new Uint8Array(bytes));
    }
  }

  destroy() {
    this.#editor?.destroy();
    this.#assistant?.free();
    this.#editor = this.#assistant = undefined;
  }
}
