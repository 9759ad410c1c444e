// Carries the API's orders to one lab, and its news back as events. src/ui/bridge.rs is the other side.
import type { Outcome, RolloutLabEvents } from "./api";
import { loadEngine, loadEverything } from "./loader";

/** A kind, a file's name, a text, and whether it is part of the hidden set-up. */
export type Block = [kind: "script" | "manifest" | "file", name: string, text: string, role: "setup" | ""];
type Verb = "run" | "play" | "pause" | "seek" | "reset" | "sleep" | "wake" | "keep";
type Order = (verb: Verb, number: number, blocks: string[]) => void;
type Call = { output: string; resolve(outcome: Outcome): void; reject(error: Error): void };

const KEEP_DELAY_MS = 300;
/** A watch prints for ever, so a call gives only the end of its output. */
const MAX_OUTPUT_LENGTH = 16 << 20;

export class Bridge {
  link?: string;
  blocks?: string[];
  rescued?: string[];

  time = 0;
  isPlaying = false;
  /** A copy of the user's work that outlives the engine, with the commands that came after the session's. */
  readonly kept = { session: "", files: new Map<string, string>(), commands: [] as string[] };

  readonly #element: HTMLElement;
  readonly #calls = new Map<number, Call>();
  readonly #waiting: (() => void)[] = [];
  #order?: Order;
  #isBusy = true;
  #hasStarted = false;
  #isClosed = false;
  #lastCall = 0;
  #revision?: number;
  #entries?: number;
  #keeping?: ReturnType<typeof setTimeout>;
  #isSeen = true;

  constructor(element: HTMLElement) {
    this.#element = element;
  }

  /** Set by the lab from its first render until it is unmounted. */
  set order(order: Order | undefined) {
    this.#order = order;
    this.setBusy(this.#isBusy);
  }

  /** Settles once the lab takes orders and has no replay, download or order left to finish, or once it closes. */
  idle() {
    return new Promise<void>((resolve) => {
      this.#waiting.push(resolve);
      this.setBusy(this.#isBusy);
    });
  }

  setBusy(isBusy: boolean) {
    this.#isBusy = isBusy;
    if (this.#isClosed || (this.#order && !isBusy)) for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /** Until the engine is whole, an order would block the page. */
  start() {
    this.#hasStarted = true;
    this.setSeen(this.#isSeen);
    this.emit("ready");
  }

  send(verb: Verb, number = 0, blocks: Block[] = []) {
    if (!this.#order) throw new DOMException("the lab has been closed", "AbortError");
    this.#order(verb, number, blocks.flat());
  }

  run(block: Block) {
    return new Promise<Outcome>((resolve, reject) => {
      this.#calls.set(++this.#lastCall, { output: "", resolve, reject });
      this.send("run", this.#lastCall, [block]);
      this.setSeen(this.#isSeen);
    });
  }

  /** A lab sleeps unless someone sees it or waits for it. */
  setSeen(isSeen: boolean) {
    this.#isSeen = isSeen;
    if (this.#hasStarted) this.#order?.(isSeen || this.#calls.size ? "wake" : "sleep", 0, []);
  }

  close() {
    this.#isClosed = true;
    this.order = undefined;
    for (const { reject } of this.#calls.values()) reject(new DOMException("the lab has been closed", "AbortError"));
  }

  /** The lab is in the middle of its work when it reports, so listeners must wait. */
  emit<Type extends keyof RolloutLabEvents>(type: Type, detail?: RolloutLabEvents[Type]["detail"]) {
    queueMicrotask(() => this.#element.dispatchEvent(new CustomEvent(type, { detail })));
  }

  report(time: number, isPlaying: boolean, revision: number, entries: number) {
    if (isPlaying !== this.isPlaying) this.emit(isPlaying ? "play" : "pause");
    if (time !== this.time) this.emit("timeupdate", { time });
    if (revision !== this.#revision) this.emit("clusterchange");
    if (entries !== this.#entries) this.#keeping ??= setTimeout(() => this.#keep(), KEEP_DELAY_MS);
    [this.time, this.isPlaying, this.#revision, this.#entries] = [time, isPlaying, revision, entries];
  }

  launched(command: string) {
    this.kept.commands.push(command);
    this.emit("command", { command });
  }

  printed(number: number, text: string) {
    const call = this.#calls.get(number);
    if (!call) return;
    call.output += text;
    // Cutting copies it all, so that is done seldom.
    if (call.output.length > 2 * MAX_OUTPUT_LENGTH) call.output = call.output.slice(-MAX_OUTPUT_LENGTH);
  }

  ended(number: number, status: number) {
    const call = this.#calls.get(number);
    this.#calls.delete(number);
    call?.resolve({ output: call.output.slice(-MAX_OUTPUT_LENGTH), status });
    queueMicrotask(() => this.setSeen(this.#isSeen));
  }

  keepSession(session: string) {
    Object.assign(this.kept, { session, commands: [] });
  }

  keepFile(name: string, text?: string) {
    if (text === undefined) this.kept.files.delete(name);
    else this.kept.files.set(name, text);
  }

  #keep() {
    this.#keeping = undefined;
    const keep = () => this.#order?.("keep", 0, []);
    // The element says so if the engine cannot be had.
    if (this.#order)
      loadEngine()
        .then(loadEverything)
        .then(keep, () => {});
  }
}
