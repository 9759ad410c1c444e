import { MountedLab } from "bindings";
import { Host } from "./host";
import { afterPaint, loadEngine, loadEverything, loadOpening } from "./loader";
import { Words } from "./words";

const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLES);

export class RolloutLab extends HTMLElement {
  readonly #shadow = this.attachShadow({ mode: "open" });
  #lab?: MountedLab;
  #words = new Words();

  async connectedCallback() {
    if (this.#lab) return;
    addEventListener("error", this.#reportTrap);
    const host = new Host(this);
    host.restoreTheme();
    this.#shadow.adoptedStyleSheets = [sheet];
    const splash = this.#fill("splash", host.words.say("Starting a cluster…"));
    const isWorded = host.chooseLanguage().then(() => splash.replaceChildren(host.words.say("Starting a cluster…")));
    this.#words = host.words;
    try {
      await Promise.all([isWorded, host.storage.hasSession() ? loadEverything() : loadOpening()]);
      if (this.isConnected) this.#lab ??= new MountedLab(this.#fill("root", ""), host);
      await afterPaint();
      await loadEngine();
    } catch (error) {
      await isWorded;
      const cause = error instanceof Error ? error.message : error;
      this.#fill("splash", host.words.say("Rollout Lab cannot start: {}.", cause)).setAttribute("role", "alert");
    }
  }

  disconnectedCallback() {
    // Moving an element removes it and puts it back in one go, and its lab should live through that.
    queueMicrotask(() => {
      if (this.isConnected) return;
      removeEventListener("error", this.#reportTrap);
      this.#lab?.unmount();
      this.#lab = undefined;
    });
  }

  /** A trap, such as running out of memory, ends the engine. The page stays, so that its text can be copied. */
  readonly #reportTrap = ({ error }: ErrorEvent) => {
    if (error?.name !== "RuntimeError" || !error.stack?.includes("rollout-lab")) return;
    const textContent = this.#words.say(
      "Rollout Lab has stopped because of an internal error. Reload the page to start it again.",
    );
    this.#shadow.querySelector(".stopped")?.remove();
    this.#shadow.append(
      Object.assign(document.createElement("p"), { className: "callout bad stopped", role: "alert", textContent }),
    );
  };

  #fill(className: string, textContent: string) {
    const content = Object.assign(document.createElement("div"), { className, textContent });
    const frame = Object.assign(document.createElement("div"), { className: "frame" });
    frame.append(content);
    this.#shadow.replaceChildren(frame);
    return content;
  }
}
