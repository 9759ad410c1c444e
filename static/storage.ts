// Keeps sessions in the browser. Each tab writes to a place of its own, so neither a link nor another tab
// overwrites anyone's work. src/ui/host.rs is the other side.
import type { Words } from "./words";

const PREFIX = "rollout-lab.session.";
const LINK_PREFIX = "#session";
/** Counted apart for the reader's own sessions and for links, so that many links push out none of the former. */
const MOST_KEPT = 8;
const SAVE_DELAY_MS = 300;

type Origin = "own" | "link";

/** Any use of storage throws when the browser blocks it. */
function attempt<T>(use: () => T) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** The time of saving, a line end, and the session. */
const stored = (key?: string | null) => (key ? attempt(() => localStorage.getItem(key)) : null);
const savedAt = (key: string) => Number.parseInt(stored(key) ?? "", 10) || 0;

/** Newest first. */
function keys(origin: Origin | "" = "") {
  const all = attempt(() => Object.keys(localStorage)) ?? [];
  return all.filter((key) => key.startsWith(PREFIX + origin)).sort((left, right) => savedAt(right) - savedAt(left));
}

export class SavedSessions {
  /** Only a lab that is the whole page may use the page's URL and storage. */
  readonly #words: Words;
  readonly #isEnabled: boolean;
  /** Names this tab's place. Options in the address ask for another start, so each set has its own. */
  readonly #pointer = `rollout-lab.tab${location.search}`;
  readonly #listening = new AbortController();
  #origin: Origin = "own";
  /** Where this tab writes, and what it last saw there. */
  #place?: { key: string; value: string };
  #read?: { key: string; value: string };
  #link?: string;
  /** Until the user does something, there is nothing of theirs to save. */
  #isTouched = false;
  #save = () => {};
  #timer?: ReturnType<typeof setTimeout>;

  constructor(isEnabled: boolean, words: Words) {
    this.#words = words;
    this.#isEnabled = isEnabled;
  }

  /** Whether the lab will start by replaying something. */
  hasSession() {
    return this.#isEnabled && (location.hash.startsWith(LINK_PREFIX) || this.#startingKey() !== undefined);
  }

  listen(save: () => void, openLink: () => void) {
    if (!this.#isEnabled) return;
    const { signal } = this.#listening;
    this.#save = () => this.isWanted() && save();
    addEventListener("pagehide", () => this.#save(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden && this.#save(), { signal });
    const follow = () => {
      this.#save();
      if (location.hash.startsWith(LINK_PREFIX)) openLink();
    };
    addEventListener("hashchange", follow, { signal });
  }

  stopListening() {
    this.#listening.abort();
    this.#save = () => {};
  }

  saveSoon() {
    this.#isTouched = true;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#save();
    }, SAVE_DELAY_MS);
  }

  isWanted() {
    return this.#isTouched || this.#place !== undefined;
  }

  /** False if the storage is full or blocked. */
  save(text: string) {
    if (!this.#isEnabled) return true;
    // A duplicated tab starts with the same place. Whichever finds that the other has written moves out.
    const place = this.#place && stored(this.#place.key) === this.#place.value ? this.#place : undefined;
    const key = place?.key ?? `${PREFIX}${this.#origin}.${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
    const value = `${Date.now()}\n${text}`;
    try {
      localStorage.setItem(key, value);
      this.#place = { key, value };
      sessionStorage.setItem(this.#pointer, key);
    } catch {
      return false;
    }
    if (!place) for (const old of keys(this.#origin).slice(MOST_KEPT)) localStorage.removeItem(old);
    this.#dropLink();
    return true;
  }

  takeLink() {
    this.#link = this.#isEnabled && location.hash.startsWith(LINK_PREFIX) ? location.hash : undefined;
    return this.#link;
  }

  enterLink() {
    this.#begin("link");
  }

  leaveLink() {
    this.#dropLink();
    this.#begin("own");
    if (!this.#ownKey()?.startsWith(`${PREFIX}own`)) attempt(() => sessionStorage.removeItem(this.#pointer));
  }

  /** With no key, this tab's session, or else the reader's latest. */
  read(key = this.#isEnabled ? this.#startingKey() : undefined) {
    const value = stored(key);
    this.#read = key && value ? { key, value } : undefined;
    return value?.slice(value.indexOf("\n") + 1);
  }

  /** Another tab may still be using what was read, so only this tab's own place is written to again. */
  beginOpening() {
    this.#begin(this.#read?.key.startsWith(`${PREFIX}link`) ? "link" : "own");
    if (this.#read?.key === this.#ownKey()) this.#place = this.#read;
    attempt(() => sessionStorage.setItem(`${this.#pointer}#opening`, "yes"));
  }

  endOpening() {
    if (this.#isEnabled) attempt(() => sessionStorage.removeItem(`${this.#pointer}#opening`));
  }

  /** A session that stops the engine must not do so at every reload. */
  wasOpening() {
    const was = attempt(() => sessionStorage.getItem(`${this.#pointer}#opening`));
    this.endOpening();
    return Boolean(was);
  }

  others() {
    const others = this.#isEnabled ? keys().filter((key) => key !== this.#place?.key) : [];
    return others.map((key) => {
      const time = new Date(savedAt(key)).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      return { key, label: key.startsWith(`${PREFIX}link`) ? this.#words.say("{}, begun from a link", time) : time };
    });
  }

  #begin(origin: Origin) {
    this.#origin = origin;
    this.#place = undefined;
    this.#isTouched = false;
  }

  #ownKey() {
    return attempt(() => sessionStorage.getItem(this.#pointer)) ?? undefined;
  }

  #startingKey(): string | undefined {
    const options = new URLSearchParams(location.search);
    if (stored(this.#ownKey())) return this.#ownKey();
    return ["empty", "seed", "src", "setup"].some((name) => options.has(name)) ? undefined : keys("own")[0];
  }

  /** Otherwise a reload would open the link again, in place of what has been made of it. */
  #dropLink() {
    if (location.hash === this.#link) history.replaceState(null, "", location.pathname + location.search);
  }
}
