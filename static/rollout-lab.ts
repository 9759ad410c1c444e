// The entry point. Importing it defines <rollout-lab> and starts nothing.
import { HeadlessLab } from "bindings";
import type * as api from "./api";
import { RolloutLab } from "./element";
import { loadEverything } from "./loader";

export const createLab: typeof api.createLab = async ({ seed } = {}) => {
  if (seed !== undefined && !/^\d{1,19}$/.test(String(seed))) {
    throw new TypeError(`seed must be a whole number of at most 19 digits, not ${seed}`);
  }
  const engine = loadEverything();
  await engine;
  let lab: HeadlessLab | undefined = new HeadlessLab(seed === undefined ? undefined : BigInt(seed));
  return {
    run(script) {
      if (typeof script !== "string") throw new TypeError("run takes a script as a string");
      if (!lab) throw new Error("this lab has been freed");
      if (engine !== loadEverything()) throw new Error("the engine has stopped since this lab was made");
      return lab.run(script);
    },
    free() {
      lab?.free();
      lab = undefined;
    },
  };
};

if (!customElements.get("rollout-lab")) customElements.define("rollout-lab", RolloutLab);
