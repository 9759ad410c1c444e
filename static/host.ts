// What an element lends to its lab. src/ui/host.rs is the other side.
import { type Assistant, decodeFile, rescuedScript } from "bindings";
import { locate } from "./assets";
import { Bridge } from "./bridge";
import { Classroom } from "./classroom";
import { LazyEditor } from "./editor/lazy";
import { failure } from "./failure";
import { fetchUpTo } from "./fetching";
import { afterPaint, loadEngine, loadEverything } from "./loader";
import { SavedSessions } from "./storage";
import { loadLanguages, Words } from "./words";

export class Host {
  readonly storage: SavedSessions;
  readonly bridge: Bridge;
  readonly locate = locate;
  readonly classroom: Classroom;
  readonly words = new Words();
  readonly #element: HTMLElement;
  /** Only a lab that is the whole page may use the page's URL and storage. */
  readonly #isStandalone: boolean;

  constructor(element: HTMLElement, closed: AbortSignal) {
    this.#element = element;
    this.#isStandalone = element.hasAttribute("standalone");
    this.bridge = new Bridge(element);
    this.classroom = new Classroom(element, this.#isStandalone, this.words);
    closed.addEventListener("abort", () => this.classroom.close());
    this.storage = new SavedSessions(this.#isStandalone, this.words);
  }

  /** Calls back once nothing is left to download, or a download has failed. */
  whenLoaded(callback: () => void) {
    const loadRest = () => Promise.allSettled([loadEverything(), this.#isStandalone && loadLanguages()]);
    afterPaint().then(loadEngine).then(loadRest).then(callback, callback);
  }

  /** In embed.html, the address stands for the attributes. */
  option(name: string): string | null {
    const isFramed = this.#element.hasAttribute("framed");
    if (isFramed && name === "src" && location.hash) return location.hash;
    if (name === "paused" && this.#given("autoplay", isFramed) === "false") return "";
    const value = this.#given(name, isFramed);
    return value === "false" ? null : value;
  }

  #given(name: string, isFramed: boolean) {
    const query = new URLSearchParams(this.#isStandalone || isFramed ? location.search : "");
    return query.get(name) ?? this.#element.getAttribute(name);
  }

  async fetchText(address: string, maxBytes: number) {
    const [bytes] = await Promise.all([fetchUpTo(address, maxBytes), loadEngine()]);
    if (bytes.byteLength > maxBytes) throw failure("{} is over the limit of {} MiB", address, maxBytes >> 20);
    return decodeFile(new Uint8Array(bytes));
  }

  async rescuedScript(fields: string[]) {
    await loadEngine();
    return rescuedScript(fields);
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
    return this.#isStandalone ? location.href.replace(/[?#].*/, "") : locate(".");
  }

  async copy(text: string, click: Event) {
    const button = click.target as Element;
    const label = button.firstChild as Text;
    const [copied, manual] = [this.words.say("Copied"), this.words.say("Select it to copy")];
    const wording = label.data;
    try {
      await navigator.clipboard.writeText(text);
      label.data = copied;
    } catch {
      label.data = manual;
    }
    // Whatever is done next may change the link.
    const restore = () => label.replaceData(0, label.length, wording);
    if (wording !== copied && wording !== manual) button.addEventListener("blur", restore, { once: true });
  }

  /** The playground's own page has no say in its language, and follows the lab. */
  async chooseLanguage(picked?: string) {
    const isWholePage = this.#element.matches("[standalone], [framed]");
    const around = isWholePage ? null : this.#element.closest("[lang]")?.getAttribute("lang");
    await this.words.choose(picked, this.option("lang"), around, this.load("lang"));
    if (isWholePage) document.documentElement.lang = this.words.code;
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
    const around = this.#element.shadowRoot?.querySelector<HTMLElement>(".frame")?.dataset.page;
    const preferred = around || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    const theme = (this.#element.getAttribute("theme") ?? preferred) === "dark" ? "light" : "dark";
    this.#element.setAttribute("theme", theme);
    this.save("theme", theme);
  }

  openEditor(parent: HTMLElement, assistant: Assistant) {
    return new LazyEditor(parent, assistant, this.words, this.option("readonly") !== null);
  }
}
