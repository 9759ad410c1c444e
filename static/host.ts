// What an element lends to its lab. src/ui/host.rs is the other side.
import type { Assistant } from "bindings";
import { Classroom } from "./classroom";
import { LazyEditor } from "./editor/lazy";
import { afterPaint, loadEngine, loadEverything } from "./loader";
import { SavedSessions } from "./storage";
import { loadLanguages, Words } from "./words";

export class Host {
  readonly storage: SavedSessions;
  readonly classroom: Classroom;
  readonly words = new Words();
  readonly #element: HTMLElement;
  /** Only a lab that is the whole page may use the page's URL and storage. */
  readonly #isStandalone: boolean;

  constructor(element: HTMLElement) {
    this.#element = element;
    this.#isStandalone = element.hasAttribute("standalone");
    this.classroom = new Classroom(element, this.#isStandalone);
    this.storage = new SavedSessions(this.#isStandalone, this.words);
  }

  /** Calls back once nothing is left to download, or a download has failed. */
  whenLoaded(callback: () => void) {
    const loadRest = () => Promise.allSettled([loadEverything(), this.#isStandalone && loadLanguages()]);
    afterPaint().then(loadEngine).then(loadRest).then(callback, callback);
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
    } catch {
      // The choice then lasts only as long as the page.
    }
  }

  download(name: string, text: string) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  }

  async downloadPicture(selector: string, name: string) {
    const { pictureOf } = await import("./picture");
    const element = this.#element.shadowRoot?.querySelector(selector);
    if (element) this.download(name, pictureOf(element));
  }

  /** A lab inside someone's page links to the full playground, which is beside its script. */
  address() {
    return this.#isStandalone ? location.href.replace(/[?#].*/, "") : new URL(".", import.meta.url).href;
  }

  async copy(text: string, click: Event) {
    const button = click.target as Element;
    const label = button.firstChild as Text;
    try {
      await navigator.clipboard.writeText(text);
      label.data = this.words.say("Copied");
    } catch {
      label.data = this.words.say("Select it to copy");
    }
    // Whatever is done next may change the link.
    const restore = () => label.replaceData(0, label.length, this.words.say("Copy link"));
    button.addEventListener("blur", restore, { once: true });
  }

  /** The playground's own page has no say in its language, and follows the lab. */
  async chooseLanguage(picked?: string) {
    const around = this.#isStandalone ? null : this.#element.closest("[lang]")?.getAttribute("lang");
    await this.words.choose(picked, this.option("lang"), around, this.load("lang"));
    if (this.#isStandalone) document.documentElement.lang = this.words.code;
  }

  switchLanguage(code: string) {
    this.save("lang", code);
    // Left in the address, the old language would come back with a reload.
    const address = new URL(location.href);
    if (address.searchParams.has("lang")) address.searchParams.set("lang", code);
    history.replaceState(history.state, "", address);
    this.chooseLanguage(code);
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
    return new LazyEditor(parent, assistant, this.words);
  }
}
