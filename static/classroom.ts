// Fetches lessons and hears a clicker. src/ui/hooks/classroom.rs is the other side.
import { fetchUpTo } from "./fetching";
import { loadAsset, loadEverything } from "./loader";
import type { Words } from "./words";

/** Takes a lesson's bytes, or why there are none. */
type Receive = (name: string, content: ArrayBuffer | string) => void;

const BUILT_IN = /^[a-z0-9-]+$/;
/** Where the other keys already mean something. */
const BUSY = "input, textarea, select, dialog *, [contenteditable], [data-pod]";

let sheet: Promise<CSSStyleSheet> | undefined;

const builtIn = (name: string, language: string) =>
  loadAsset(`lessons/${language}/${name}.md`).catch(() => loadAsset(`lessons/en/${name}.md`));

export class Classroom {
  readonly #element: HTMLElement;
  readonly #isStandalone: boolean;
  readonly #words: Words;
  #wanted?: string;
  #presenting?: AbortController;

  constructor(element: HTMLElement, isStandalone: boolean, words: Words) {
    this.#words = words;
    this.#element = element;
    this.#isStandalone = isStandalone;
  }

  fetch(name: string | undefined, language: string, maxBytes: number, receive: Receive) {
    this.#wanted = name;
    this.#showInAddress("lesson", name);
    if (name === undefined) return;
    const read = async () =>
      BUILT_IN.test(name) ? (await builtIn(name, language)).arrayBuffer() : fetchUpTo(name, maxBytes);
    this.#deliver(name, read(), (...lesson) => this.#wanted === name && receive(...lesson));
  }

  pickFile(maxBytes: number, receive: Receive) {
    const picker = Object.assign(document.createElement("input"), { type: "file", accept: ".md,.markdown,.txt" });
    picker.addEventListener("change", () => {
      for (const file of picker.files ?? [])
        this.#deliver(file.name, file.slice(0, maxBytes + 1).arrayBuffer(), receive);
    });
    picker.click();
  }

  async list(language: string, receive: (names: string[], texts: string[]) => void, refuse: Receive) {
    try {
      const [index] = await Promise.all([loadAsset("lessons/index.txt"), this.#prepare()]);
      const names = (await index.text()).match(/\S+/g) ?? [];
      receive(names, await Promise.all(names.map(async (name) => (await builtIn(name, language)).text())));
    } catch (error) {
      refuse("index.txt", this.#words.causeOf(error));
    }
  }

  /** `press` tells whether a key meant anything. Without it, the presentation ends. */
  async present(press?: (code: string) => boolean) {
    this.#presenting?.abort();
    this.#presenting = new AbortController();
    const { signal } = this.#presenting;
    this.#showInAddress("present", press && "");
    await this.#prepare();
    if (signal.aborted) return;
    this.#element.toggleAttribute("presenting", Boolean(press));
    const hear = (event: KeyboardEvent) => {
      const isBusy = (event.composedPath()[0] as Element).matches?.(BUSY) && !event.code.startsWith("Page");
      if (isBusy || event.ctrlKey || event.metaKey || event.altKey || !press?.(event.code)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    if (press) addEventListener("keydown", hear, { capture: true, signal });
  }

  /** The lab is gone, so the page gets its keys and its window back. */
  close() {
    this.#presenting?.abort();
    this.#element.removeAttribute("presenting");
  }

  turnPage() {
    const text = this.#element.shadowRoot?.querySelector(".lesson .prose");
    const next = text?.querySelector("[data-next]") ?? text?.lastElementChild;
    if (!text || !next) return false;
    const [before, unseen] = [
      text.scrollTop,
      next.getBoundingClientRect().bottom - text.getBoundingClientRect().bottom,
    ];
    if (unseen > 0) text.scrollTop += Math.min(unseen + text.clientHeight / 20, text.clientHeight * 0.9);
    return text.scrollTop > before;
  }

  async #deliver(name: string, content: Promise<ArrayBuffer>, receive: Receive) {
    const loaded = Promise.all([content, this.#prepare()]).then(([bytes]) => bytes);
    receive(name, await loaded.catch((error) => this.#words.causeOf(error)));
  }

  async #prepare() {
    sheet ??= loadAsset("classroom.css").then(async (styles) => new CSSStyleSheet().replace(await styles.text()));
    const [styles] = await Promise.all([sheet, loadEverything()]);
    const adopted = this.#element.shadowRoot?.adoptedStyleSheets;
    if (!adopted?.includes(styles)) adopted?.push(styles);
  }

  /** So that a reload, or the address passed to a class, opens the same. */
  #showInAddress(option: string, value?: string) {
    if (!this.#isStandalone) return;
    const address = new URL(location.href);
    if (value === undefined) address.searchParams.delete(option);
    else address.searchParams.set(option, value);
    history.replaceState(null, "", address);
  }
}
