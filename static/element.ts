// The <rollout-lab> element: when its lab starts, sleeps and ends, and the API. mount.ts does each start.
import type { RolloutLabControls } from "./api";
import type { Block, Bridge } from "./bridge";
import { followPageTheme } from "./embed/theme";
import { engineEvents } from "./loader";
import { Mount, make, type Rescue } from "./mount";

/** How far outside the viewport a lab starts and stays awake. */
const NEAR = "200px";
const OPTIONS = "src lesson setup panels readonly start autoplay loop empty paused speed seed run-buttons".split(" ");

const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLES);

export class RolloutLab extends HTMLElement implements RolloutLabControls {
  static observedAttributes = [...OPTIONS, "lang"];

  readonly #shadow = this.attachShadow({ mode: "open" });
  readonly #box = make("box");
  #mount?: Mount;
  #connection?: AbortController;
  #isNear = false;
  /** How often the engine has stopped since the user last did anything. */
  #traps = 0;

  constructor() {
    super();
    const [probe, frame] = [make("probe"), make("frame", this.#box)];
    this.#shadow.adoptedStyleSheets = [sheet];
    this.#shadow.append(probe, frame);
    probe.addEventListener("transitionend", () => followPageTheme(this.#shadow));
    const noteUser = () => {
      this.#traps = 0;
    };
    for (const type of ["keydown", "pointerdown"]) frame.addEventListener(type, noteUser);
    for (const type of ["keydown", "keypress", "keyup"] as const) frame.addEventListener(type, keepFromShortcuts);
  }

  connectedCallback() {
    followPageTheme(this.#shadow);
    if (this.#connection) return;
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    engineEvents.addEventListener("trap", () => this.#recover(), { signal });
    const see = (entries: IntersectionObserverEntry[]) => this.#see(entries.at(-1)?.isIntersecting);
    const observer = new IntersectionObserver(see, { rootMargin: NEAR });
    signal.addEventListener("abort", () => observer.disconnect());
    this.#isNear = this.hasAttribute("standalone");
    if (!this.#isNear) observer.observe(this);
    this.#renew();
  }

  disconnectedCallback() {
    // Moving an element removes it and puts it back in one go, and its lab should live through that.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#connection?.abort();
      this.#mount?.close();
      this.#connection = this.#mount = undefined;
    });
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null) {
    if (!this.#mount || before === after) return;
    if (name === "lang") this.#mount.host.chooseLanguage();
    else this.#renew();
  }

  get time() {
    return this.#mount?.host.bridge.time ?? 0;
  }

  get paused() {
    return !this.#mount?.host.bridge.isPlaying;
  }

  async run(script: string) {
    if (typeof script !== "string") throw new TypeError("run takes a script as a string");
    return this.#runBlock(["script", "", script, ""]);
  }

  async apply(manifest: string, file = "") {
    if (typeof manifest !== "string" || typeof file !== "string") throw new TypeError("apply takes strings");
    return this.#runBlock(["manifest", file, manifest, ""]);
  }

  play() {
    return this.#send("play");
  }

  pause() {
    return this.#send("pause");
  }

  async seek(seconds: number) {
    if (!Number.isFinite(seconds) || seconds < 0) throw new TypeError(`seek takes seconds from 0 up, not ${seconds}`);
    return this.#send("seek", seconds);
  }

  reset() {
    return this.#send("reset");
  }

  async #send(...order: Parameters<Bridge["send"]>) {
    const bridge = await this.#ready();
    bridge.send(...order);
    await bridge.idle();
  }

  async #runBlock(block: Block) {
    return (await this.#ready()).run(block);
  }

  #ready() {
    return this.#mount?.start() ?? Promise.reject(new DOMException("the lab is not in a page", "InvalidStateError"));
  }

  #see(isNear = this.#isNear) {
    this.#isNear = isNear;
    if (isNear) followPageTheme(this.#shadow);
    this.#mount?.setNear(isNear);
  }

  #renew(rescue?: Rescue) {
    this.#mount?.close();
    this.#mount = new Mount(this, this.#box, rescue);
    this.#see();
  }

  #recover() {
    const work = this.#mount?.abandon(this.#traps > 0);
    if (!work) return;
    const startAfresh = () => this.#renew({ work: { session: "", files: new Map(), commands: [] }, traps: 0 });
    this.#renew({ work, traps: ++this.#traps, startAfresh });
  }
}

/** To the page, typing in a shadow root looks like keys pressed on no field, which sites take for shortcuts. */
function keepFromShortcuts(event: KeyboardEvent) {
  if (!event.ctrlKey && !event.metaKey && event.key !== "Tab" && event.key !== "Escape") event.stopPropagation();
}
