// Each feature through each interface, on a small and a large cluster. Each is run once, as a user would run it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";
import { expect, LabPage, test } from "../tests/browser/lab";
import { typed } from "./drive";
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

/** By the wall clock, from one printed mark to the next. */
const commandLine: Interface = async (setUp, scripts) => {
  const child = spawn("cargo", ["run", "--quiet", "--release", "--", "run", "-"], { stdio: "pipe" });
  child.stdin.end([setUp, ...scripts].map((script) => `${script} || exit\necho; echo MARK\n`).join(""));
  const marks: number[] = [];
  createInterface(child.stdout).on("line", (line) => line === "MARK" && marks.push(performance.now()));
  expect((await once(child, "close"))[0]).toBe(0);
  return scripts.map((_, index) => marks[index + 1] - marks[index]);
};

const createLab: Interface = (setUp, scripts, from, site) =>
  inFreshPage(from, `${site}blank.html`, async (page) => {
    const lab = await openHeadless(page);
    await lab.run(setUp);
    return inTurn(scripts, lab.run);
  });

async function throughTerminal(page: Page, setUp: string, scripts: string[]) {
  const lab = new LabPage(page);
  await expect(lab.editor).toBeVisible();
  await (await typed(lab, setUp))();
  return inTurn(scripts, async (script) => cpuTime(page, await typed(lab, script)));
}

const wholePage: Interface = (setUp, scripts, from, site) =>
  inFreshPage(from, `${site}?empty&speed=60`, (page) => throughTerminal(page, setUp, scripts));

const element: Interface = (setUp, scripts, from, site) =>
  inFreshPage(from, `${site}blank.html`, async (page) => {
    await page.evaluate(async (script) => {
      await import(script);
      document.body.innerHTML = '<rollout-lab empty speed="60"></rollout-lab>';
    }, "./rollout-lab.js");
    return throughTerminal(page, setUp, scripts);
  });

for (const [label, run] of Object.entries({
  "Command line": commandLine,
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
