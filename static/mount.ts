// One life of a lab in an element: from its download until it is removed, replaced, or lost with the engine.
import { MountedLab } from "bindings";
import type { Block, Bridge } from "./bridge";
import { Host } from "./host";
import { afterPaint, loadEngine, loadEverything, loadOpening } from "./loader";

/** What a lab had when the engine stopped. */
export interface Rescue {
  work: Bridge["kept"];
  /** After one trap the session is replayed, after two only the files come back, and three end the attempts. */
  traps: number;
  startAfresh?: () => void;
}

/** The engine's first part does not know these. */
const LATE_OPTIONS = ["src", "setup", "panels", "readonly", "start", "loop"];

export function make(className: string, ...children: (Node | string)[]) {
  const element = Object.assign(document.createElement("div"), { className });
  element.append(...children);
  return element;
}

/** A script that is not deferred can run before the page has its code blocks. */
const whenParsed = () =>
  document.readyState === "loading" && new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));

export class Mount {
  readonly host: Host;
  readonly #element: HTMLElement;
  readonly #box: HTMLElement;
  readonly #rescue?: Rescue;
  readonly #life = new AbortController();
  readonly #isWorded: Promise<void>;
  #started?: Promise<Bridge>;
  #lab?: MountedLab;
  #isNear = false;
  #usesEngine = false;

  constructor(element: HTMLElement, box: HTMLElement, rescue?: Rescue) {
    this.#element = element;
    this.#box = box;
    this.#rescue = rescue;
    const host = new Host(element, this.#life.signal);
    this.host = host;
    host.restoreTheme();
    const splash = make("splash", host.words.say("Starting a cluster…"));
    box.replaceChildren(splash);
    this.#isWorded = host.chooseLanguage().then(() => splash.replaceChildren(host.words.say("Starting a cluster…")));
    if (element.hasAttribute("run-buttons")) this.#addRunButtons();
  }

  setNear(isNear = this.#isNear) {
    this.#isNear = isNear;
    // Several attributes may be changing at once. A failure shows in the element.
    if (isNear) queueMicrotask(() => this.#life.signal.aborted || this.start().catch(() => {}));
    this.host.bridge.setSeen(isNear || this.#box.hasAttribute("popover"));
  }

  start() {
    this.#started ??= this.#open().catch(async (error) => {
      await this.#isWorded;
      if (!this.#life.signal.aborted) await this.#fail(error);
      throw error;
    });
    return this.#started;
  }

  close() {
    this.#unmount();
    this.#life.abort();
    this.#box.replaceChildren();
  }

  /**
   * Lets go of a lab whose engine has stopped, and gives the user's work if the lab had started.
   * Until the user touches a rescued lab, it holds no more than was rescued.
   */
  abandon(isUntouched: boolean) {
    const { bridge, storage } = this.host;
    if (!this.#usesEngine) return undefined;
    this.#lab = undefined;
    storage.stopListening();
    bridge.emit("failure", { message: "the engine has stopped" });
    return isUntouched ? (this.#rescue?.work ?? bridge.kept) : bridge.kept;
  }

  #unmount() {
    this.host.bridge.close();
    this.#lab?.unmount();
    this.#lab = undefined;
    this.#usesEngine = false;
  }

  async #open() {
    const [{ host }, { signal }, rescue] = [this, this.#life, this.#rescue];
    if (rescue && rescue.traps > 2) throw new Error(host.words.say("an internal error stops it again and again"));
    if (rescue) host.bridge.rescued = [rescue.traps === 1 ? rescue.work.session : "", ...[...rescue.work.files].flat()];
    this.#usesEngine = true;
    await Promise.all([this.#isWorded, this.#load()]);
    signal.throwIfAborted();
    const root = make("root");
    this.#box.querySelector(".splash")?.replaceWith(root);
    this.#lab = new MountedLab(root, host);
    await afterPaint();
    await loadEngine();
    // Orders wait as the clock does, so the rehearsal of the first part meets none. A lab can do without the field docs.
    await new Promise<void>((loaded) => host.whenLoaded(loaded));
    await host.bridge.idle();
    signal.throwIfAborted();
    if (rescue) host.storage.saveSoon();
    if (rescue?.traps) import("./recovery").then((it) => signal.aborted || it.showNotice(this.#box, host, rescue));
    host.bridge.start();
    return host.bridge;
  }

  async #load() {
    const { host } = this;
    await whenParsed();
    const hasContent = this.#element.querySelector("pre") || LATE_OPTIONS.some((name) => host.option(name) !== null);
    if (!hasContent) return this.#rescue || host.storage.hasSession() ? loadEverything() : loadOpening();
    const gather = async () => (await import("./embed/content")).gatherContent(this.#element, host);
    await Promise.all([loadEverything(), gather()]);
  }

  async #fail(error: unknown) {
    const message = this.host.words.say("Rollout Lab cannot start: {}.", this.host.words.causeOf(error));
    this.#unmount();
    this.#box.replaceChildren(Object.assign(make("callout bad failure", message), { role: "alert" }));
    this.host.bridge.emit("failure", { message });
    if (this.#rescue?.traps) (await import("./recovery")).showFiles(this.#box, this.host, this.#rescue);
    else this.#box.append(Object.assign(make("fallback", document.createElement("slot")), { tabIndex: 0 }));
  }

  async #addRunButtons() {
    const [{ addRunButtons }] = await Promise.all([import("./embed/run-buttons"), this.#isWorded, whenParsed()]);
    const run = async (block: Block) => {
      const bridge = await this.start();
      bridge.send("play");
      await bridge.run(block);
    };
    addRunButtons(this.#element.getAttribute("run-buttons") || "pre", {
      element: this.#element,
      box: this.#box,
      words: this.host.words,
      run: (block) => run(block).catch(() => {}),
      onDock: () => this.setNear(),
      signal: this.#life.signal,
    });
  }
}
