// Runs scripts through createLab.
import type { Page } from "@playwright/test";
import { cpuTime, inTurn, median, noteWasmMemory, type Scripts } from "./measure";

interface Lab {
  run(script: string): { output: string; status: number };
  free(): void;
}

/** Gives a lab in a page that holds nothing else. Its `run` gives the CPU time. */
export async function openHeadless(page: Page, seed = 0) {
  const lab = await page.evaluateHandle(
    async ({ script, seed }): Promise<Lab> => (await import(script)).createLab({ seed }),
    { script: "./rollout-lab.js", seed },
  );
  const runInPage = (lab: Lab, script: string) => {
    const { output, status } = lab.run(script);
    if (status !== 0) throw new Error(output.slice(-1000));
  };
  return {
    run: (script: string) => cpuTime(page, () => lab.evaluate(runInPage, script)),
    free: () => lab.evaluate((lab) => lab.free()),
  };
}

/** The CPU time of each of some runs, each in a new lab of the same page. */
export function headlessTimes(page: Page, { setUp, timed }: Scripts, runs: number) {
  return inTurn([...Array(runs).keys()], async (seed) => {
    const lab = await openHeadless(page, seed);
    await lab.run(setUp);
    const time = await lab.run(timed);
    await lab.free();
    return time;
  });
}

export const headlessTime = async (page: Page, scripts: Scripts, runs: number) =>
  median(await headlessTimes(page, scripts, runs));

/** Runs something in a page with a renderer of its own, where no WebAssembly has been compiled or has run. */
export async function inFreshPage<Result>(from: Page, url: string, use: (page: Page) => Promise<Result>) {
  const browser = from.context().browser();
  if (!browser) throw new Error("the page has no browser");
  const page = await browser.newPage();
  await page.addInitScript(noteWasmMemory);
  await page.goto(url);
  const result = await use(page);
  await page.close();
  return result;
}
