// The entry point. Importing it defines <rollout-lab> and starts nothing.
import { HeadlessLab } from "bindings";
import { RolloutLab } from "./element";
import { loadEverything } from "./loader";

export interface Lab {
  /** Runs a shell script in virtual time. Files, variables and the cluster carry over to the next call. */
  run(script: string): { output: string; status: number };
  /** Gives the lab's memory back at once, where garbage collection would take its time. */
  free(): void;
}

/** A lab with no page. */
export async function createLab({ seed }: { seed?: number | bigint } = {}): Promise<Lab> {
  if (seed !== undefined && !/^\d{1,19}$/.test(String(seed))) {
    throw new TypeError(`seed must be a whole number of at most 19 digits, not ${seed}`);
  }
  await loadEverything();
  const lab = new HeadlessLab(seed === undefined ? undefined : BigInt(seed));
  return {
    run(script) {
      if (typeof script !== "string") throw new TypeError("run takes a script as a string");
      return lab.run(script);
    },
    free: () => lab.free(),
  };
}

if (!customElements.get("rollout-lab")) customElements.define("rollout-lab", RolloutLab);
