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
}

/** A frame is all that the thread did since the one before: timers and scripts too, and not only the drawing. */
export async function traced(page: Page, work: () => Promise<unknown>) {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await work();
  const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  events.sort((left, right) => left.ts - right.ts);
  const commits = events.filter(({ name }) => name === "Commit");
  const isTask = ({ name, pid, tid }: TraceEvent) =>
    name === "RunTask" && pid === commits[0].pid && tid === commits[0].tid;
  const [tasks, frames] = [[] as number[], [] as number[]];
  let spent = 0;
  for (const { ts, dur = 0, tdur = 0 } of events.filter(isTask)) {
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
