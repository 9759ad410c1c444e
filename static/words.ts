// Chooses a lab's language and loads its catalogue. src/words/ is the other side, and docs/languages.md the manual.
import { fill } from "./failure";
import { loadAsset } from "./loader";

/** As build/languages.js writes it. */
interface Catalogue {
  forms: number[];
  messages: string[];
}

/** Each language's own name, by its code. */
let names: Record<string, string> = {};
const files = new Map<string, Promise<unknown>>();

/** Every lab on a page shares one download of each file. */
function loadFile<Content>(name: string) {
  const load = async () => (await loadAsset(`languages/${name}.json`)).json();
  if (!files.has(name)) files.set(name, load());
  return files.get(name) as Promise<Content>;
}

/** What a switcher offers. */
export async function loadLanguages() {
  names = await loadFile("index");
}

/** The first language that there are files for. `ko-KR` is content with `ko`, and English needs no request. */
async function firstKnown(wishes: (string | null | undefined)[]) {
  for (const wish of wishes.flatMap((wish) => (wish ? [wish, wish.replace(/[-_].*/, "")] : []))) {
    if (/^en\b/i.test(wish)) break;
    await loadLanguages();
    const code = Object.keys(names).find((code) => code.toLowerCase() === wish.toLowerCase());
    if (code) return code;
  }
  return "en";
}

export class Words {
  /** Such as `en` or `ko`. */
  code = "en";
  /** English has none. The engine takes its own copy when it first meets the code. */
  catalogue?: Catalogue;
  /** Set by the lab, which then draws itself again. */
  onchange?: () => void;
  #turn = 0;

  /** Takes up the first of these languages that it has, else the browser's. If its files fail to load, nothing changes. */
  async choose(...wishes: (string | null | undefined)[]) {
    const turn = ++this.#turn;
    try {
      const code = await firstKnown([...wishes, ...navigator.languages]);
      const catalogue = code === "en" ? undefined : await loadFile<Catalogue>(code);
      if (turn === this.#turn) [this.code, this.catalogue] = [code, catalogue];
    } catch (error) {
      console.warn("Rollout Lab keeps its language:", error);
    }
    this.onchange?.();
  }

  /** A code and a name in turn, for each language. */
  offered() {
    return Object.entries(names).flat();
  }

  /** As `say_with` in src/words/, for what must be said even when the engine cannot run. */
  say(template: string, ...values: unknown[]) {
    const message = this.catalogue?.messages.find((message) => message.startsWith(`${template}\0`));
    return fill(message?.split("\0")[1] ?? template, values);
  }

  /** What was thrown, in this language if it is a `failure`. */
  causeOf(error: unknown) {
    if (!(error instanceof Error)) return String(error);
    return Array.isArray(error.cause) ? this.say(...(error.cause as [string])) : error.message;
  }
}
