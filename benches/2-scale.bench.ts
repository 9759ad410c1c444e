// How the engine's cost grows, in Chromium and natively.
import { test } from "../tests/browser/lab";
import { headlessTime, inFreshPage, openHeadless } from "./headless";
import { inTurn, MIB, natively, scriptsOf, wasmBytes } from "./measure";
import { reportFigure, reportGrowth } from "./report";

test("scale: rolling update in Chromium", async ({ page, site }) => {
  const sizes = [1000, 10_000];
  const results = await inTurn(sizes, (pods) =>
    inFreshPage(page, `${site}blank.html`, async (page) => {
      await (await openHeadless(page)).free();
      const empty = await wasmBytes(page);
      const time = await headlessTime(page, scriptsOf("packed nodes", pods), 30_000 / pods);
      return { time, empty: empty / MIB, peak: (await wasmBytes(page)) / MIB };
    }),
  );
  const [times, memory] = [results.map(({ time }) => time), results.map(({ peak }) => peak)];
  const added = results.map(({ peak, empty }) => peak - empty);
  reportFigure("Rolling update, 10,000 pods on 120 nodes", times[1], "ms", 1000);
  reportGrowth("Rolling update, time", sizes, times, "ms", 12);
  reportGrowth("Rolling update, memory", sizes, memory, "MiB", 12);
  reportGrowth("Rolling update, memory beyond an empty lab's", sizes, added, "MiB");
});

for (const [name, work, size] of [
  ["one pod at a time", "Rolling update, one pod at a time", 10_000],
  ["StatefulSet", "StatefulSet, create and update", 1000],
  ["Deployments, a Service each", "Deployments with a Service each", 1000],
] as const) {
  test(`scale: ${name} in Chromium`, async ({ page }) => {
    await page.goto("blank.html");
    const sizes = [size / 10, size];
    // The large size goes first, so that the small one does not pay for the warming up.
    const times = await inTurn(sizes.toReversed(), (size) => headlessTime(page, scriptsOf(name, size), 3));
    reportGrowth(work, sizes, times.toReversed(), "ms", 15);
  });
}

test("scale: native", () => {
  const growth = (name: string, work: string, size: number, most?: number) => {
    const sizes = [size, size * 10];
    const times = sizes.map((size) => natively(name, size, 15).milliseconds);
    reportGrowth(`Native: ${work}`, sizes, times, "ms", most);
    return times;
  };
  const [small] = growth("rolling update", "rolling update", 300, 12);
  reportFigure("Native: rolling update, 300 pods", small, "ms", 10);
  growth("one pod at a time", "one pod at a time", 1000, 15);
  growth("StatefulSet", "StatefulSet, create and update", 100, 15);
  growth("Deployments, a Service each", "Deployments with a Service each", 100, 15);
  growth("DaemonSet", "DaemonSet, create and update", 100);
  growth("Job", "Job, a tenth at a time", 300);
});

test("scale: the largest cluster", () => {
  const { milliseconds, bytes } = natively("create and roll", 150_000, 1);
  reportFigure("Native: 150,000 pods on 5,000 nodes, create and roll", milliseconds / 1000, "s", 20);
  reportFigure("Native: the same, most memory held", bytes / MIB, "MiB", 1024);
});
