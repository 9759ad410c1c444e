import { MountedLab } from "bindings";
import { Host } from "./host";
import { afterPaint, loadEngine, loadOpening } from "./loader";

const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLES);

export class RolloutLab extends HTMLElement {
  readonly #shadow = this.attachShadow({ mode: "open" });
  #lab?: MountedLab;

  async connectedCallback() {
    if (this.#lab) return;
    const host = new Host(this);
    host.restoreTheme();
    this.#shadow.adoptedStyleSheets = [sheet];
    this.#fill("splash", "Starting a cluster…");
    try {
      await loadOpening();
      if (this.isConnected) this.#lab ??= new MountedLab(this.#fill("root", ""), host);
      await afterPaint();
      await loadEngine();
    } catch (error) {
      const cause = error instanceof Error ? error.message : error;
      this.#fill("splash", `Rollout Lab cannot start: ${cause}.`).setAttribute("role", "alert");
    }
  }

  disconnectedCallback() {
    // Moving an element removes it and puts it back in one go, and its lab should live through that.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#lab?.unmount();
      this.#lab = undefined;
    });
  }

  #fill(className: string, textContent: string) {
    const content = Object.assign(document.createElement("div"), { className, textContent });
    this.#shadow.replaceChildren(content);
    return content;
  }
}
