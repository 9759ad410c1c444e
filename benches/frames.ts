// The main thread's CPU time in each frame and each task, from Chromium's trace.
import type { Page } from "@playwright/test";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds: when it began, how long it took, and how long of that it ran on a core. */
  ts: number;
  dur?: number;
  tdur?: number;
  args: { data?: { url?: string } };
}

/** A frame is all that the thread did since the one before: timers and scripts too, and not only the drawing. */
export async function traced(page: Page, work: () => Promise<unknown>) {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"] });
  await work();
  const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  events.sort((left, right) => left.ts - right.ts);
  // The browser's own pages draw frames too, but only the lab calls into our script.
  const own = events.find(({ args }) => args.data?.url?.endsWith("rollout-lab.js"));
  const named = (wanted: string) =>
    events.filter(({ name, pid, tid }) => name === wanted && pid === own?.pid && tid === own.tid);
  const commits = named("Commit");
  const [tasks, frames] = [[] as number[], [] as number[]];
  let spent = 0;
  for (const { ts, dur = 0, tdur = 0 } of named("RunTask")) {
    tasks.push(tdur / 1000);
    spent += tdur / 1000;
    if (commits.some((commit) => ts <= commit.ts && commit.ts <= ts + dur)) {
      frames.push(spent);
      spent = 0;
    }
  }
  return { tasks, frames };
}

export function percentile(values: number[], percent: number) {
  return values.toSorted((left, right) => left - right)[Math.ceil((values.length * percent) / 100) - 1];
}
