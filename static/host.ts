// What an element lends to its lab. src/ui/host.rs is the other side.
import type { Assistant } from "bindings";
import { LazyEditor } from "./editor/lazy";

export class Host {
  readonly #element: HTMLElement;
  /** Only a lab that is the whole page may use the page's URL and storage. */
  readonly #isStandalone: boolean;

  constructor(element: HTMLElement) {
    this.#element = element;
    this.#isStandalone = element.hasAttribute("standalone");
  }

  option(name: string) {
    const query = new URLSearchParams(this.#isStandalone ? location.search : "");
    return query.get(name) ?? this.#element.getAttribute(name);
  }

  load(key: string) {
    try {
      return this.#isStandalone ? localStorage.getItem(`rollout-lab.${key}`) : null;
    } catch {
      return null;
    }
  }

  save(key: string, text: string) {
    try {
      if (this.#isStandalone) localStorage.setItem(`rollout-lab.${key}`, text);
      return true;
    } catch {
      return false;
    }
  }

  download(name: string, text: string) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  }

  restoreTheme() {
    const theme = this.option("theme") ?? this.load("theme");
    if (theme) this.#element.setAttribute("theme", theme);
  }

  toggleTheme() {
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (this.#element.getAttribute("theme") ?? preferred) === "dark" ? "light" : "dark";
    this.#element.setAttribute("theme", theme);
    this.save("theme", theme);
  }

  openEditor(parent: HTMLElement, assistant: Assistant) {
    return new LazyEditor(parent, assistant);
  }
}
