// Each feature through each interface, on a small and a large cluster. Each is run once, as a user would run it.
import { execFileSync } from "node:child_process";
import type { Page } from "@playwright/test";
import { expect, LabPage, test } from "../tests/browser/lab";
import { drawn, embedded, typed } from "./drive";
import { inFreshPage, openHeadless } from "./headless";
import { cpuTime, inTurn, scriptsOf } from "./measure";
import { reportGrowth } from "./report";

/** The cases of a group have one set-up, and so share a cluster. */
const GROUPS = [
  { names: ["get", "describe", "jsonpath", "drain"], sizes: [20, 10_000] },
  { names: ["anti-affinity"], sizes: [10, 1000] },
];

/** Gives the milliseconds of each script. */
type Interface = (setUp: string, scripts: string[], from: Page, site: string) => Promise<number[]>;

/** The whole process by the wall clock, since it cannot be given a cluster that is already set up. */
const commandLine: Interface = async (setUp, scripts) =>
  scripts.map((script) => {
    const start = performance.now();
    const input = `${setUp} && ${script}`;
    execFileSync("target/release/rollout-lab", ["run", "-"], { input, maxBuffer: Number.POSITIVE_INFINITY });
    return performance.now() - start;
  });

const createLab: Interface = (setUp, scripts, from, site) =>
  inFreshPage(from, `${site}blank.html`, async (page) => {
    const lab = await openHeadless(page);
    await lab.run(setUp);
    return inTurn(scripts, lab.run);
  });

const wholePage: Interface = (setUp, scripts, from, site) =>
  inFreshPage(from, `${site}?empty&speed=60`, async (page) => {
    const lab = new LabPage(page);
    await expect(lab.editor).toBeVisible();
    await (await typed(lab, setUp))();
    return inTurn(scripts, async (script) => cpuTime(page, await typed(lab, script)));
  });

const element: Interface = (setUp, scripts, from, site) =>
  inFreshPage(from, `${site}blank.html`, async (page) => {
    const lab = await embedded(page, { empty: "", speed: "60", panels: "stage terminal" });
    const run = async (script: string) => {
      expect(await lab.evaluate(async (lab, script) => (await lab.run(script)).status, script)).toBe(0);
      await drawn(page);
    };
    await run(setUp);
    return inTurn(scripts, (script) => cpuTime(page, () => run(script)));
  });

for (const [label, run] of Object.entries({
  "Command line, with set-up": commandLine,
  createLab,
  Element: element,
  Page: wholePage,
})) {
  test(`features: ${label}`, async ({ page, site }) => {
    for (const { names, sizes } of GROUPS) {
      const times = await inTurn(sizes, (pods) => {
        const cases = names.map((name) => scriptsOf(name, pods));
        const scripts = cases.map(({ timed }) => timed);
        return run(cases[0].setUp, scripts, page, site);
      });
      for (const [index, name] of names.entries()) {
        reportGrowth(`${label}: ${name}`, sizes, [times[0][index], times[1][index]], "ms");
      }
    }
  });
}
