// Opening the page, moving through a session, and living long.
import type { Page } from "@playwright/test";
import { LabPage, test } from "../tests/browser/lab";
import { markFirstPod, measureLoads } from "../tests/browser/loads";
import { drawn, embedded, linkTo, shown } from "./drive";
import { inFreshPage } from "./headless";
import { cpuTime, inTurn, MIB, median, scriptsOf, wasmBytes } from "./measure";
import { reportFigure, reportGrowth } from "./report";

const HOUR = 3600;
const TRAFFIC = "lab traffic service/web --rate 20";

async function open(page: Page, link: string) {
  await page.goto(link);
  await shown(page, "[role=timer]");
}

test("session: the first pod", async ({ page, site }) => {
  const loads = await inTurn([1, 2, 3, 4, 5], () =>
    inFreshPage(page, "about:blank", async (page) => {
      await page.addInitScript(markFirstPod);
      await page.goto(site);
      await shown(page, "[data-pod]");
      return page.evaluate(measureLoads);
    }),
  );
  const kibibytes = loads[0].files.filter((file) => file.isEarly).reduce((sum, file) => sum + file.kib, 0);
  reportFigure(
    "First pod in the page, cold, by the wall clock",
    median(loads.map((one) => one.milliseconds)),
    "ms",
    700,
  );
  reportFigure("Download before the first pod, gzipped", kibibytes, "KiB", 600);
});

test("session: seek", async ({ page, site }) => {
  const release = (version: number) => `kubectl set image deployment/web web=demo:v${version}`;
  const releases = [1, 2, 3, 4, 5].map((number): [number, string] => [number * 600, release(number + 1)]);
  await open(page, site + linkTo([[0, scriptsOf("idle hour", 100).setUp], [90, TRAFFIC], ...releases], HOUR));
  const slider = await page.getByRole("slider").elementHandle();
  const moveTo = (slider: Node, milliseconds: number) => {
    (slider as HTMLInputElement).value = String(milliseconds);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  };
  // Back and forth over the whole hour, and into the middle of each rollout.
  const seconds = [...Array(30).keys()].map((turn) => (turn * 2221) % HOUR).concat(releases.map(([at]) => at + 3));
  const times = await inTurn(seconds, async (second) => {
    const time = await cpuTime(page, async () => {
      await slider?.evaluate(moveTo, second * 1000);
      await drawn(page);
    });
    const readout = `${Math.floor(second / 60)}:${String(second % 60).padStart(2, "0")}`;
    test.expect(await page.getByRole("timer").innerText()).toBe(readout);
    return time;
  });
  reportFigure(
    `Seek and draw, an hour of 100 pods with traffic, worst of ${times.length}`,
    Math.max(...times),
    "ms",
    50,
  );
});

test("session: memory", async ({ page, site }) => {
  const { setUp } = scriptsOf("hours of trouble", 1);
  const hours = [1, 24];
  const memory = await inTurn(hours, (hours) =>
    inFreshPage(page, "about:blank", async (page) => {
      await open(page, site + linkTo([[0, setUp]], hours * HOUR));
      return (await wasmBytes(page)) / MIB;
    }),
  );
  reportGrowth("The page's memory after hours of traffic and crash loops", hours, memory, "MiB", 2);
});

/** Each opens a link's fragment, which may be empty, in a blank page. The other interfaces have no links or comparison. */
const INTERFACES = {
  Page: (page: Page, fragment: string) => open(page, new URL(`./?paused${fragment}`, page.url()).href),
  Element: async (page: Page, fragment: string) => {
    await embedded(page, { paused: "", style: "height: 100vh", ...(fragment && { src: fragment }) });
    await shown(page, "[role=timer]");
  },
};

for (const [label, start] of Object.entries(INTERFACES)) {
  test(`session: open a link, ${label}`, async ({ page, site }) => {
    const sizes = [20, 10_000];
    const times = await inTurn(sizes, (pods) => {
      const link = linkTo([[0, Object.values(scriptsOf("rolling update", pods)).join("\n")]], 300);
      return inFreshPage(page, `${site}blank.html`, (page) => cpuTime(page, () => start(page, link)));
    });
    reportGrowth(`${label}: load and open a link to a rollout of pods`, sizes, times, "ms");
  });

  test(`session: compare, ${label}`, async ({ page, site }) => {
    const sizes = [4, 200];
    const times = await inTurn(sizes, (pods) =>
      inFreshPage(page, `${site}blank.html`, async (page) => {
        await start(page, "");
        const lab = new LabPage(page);
        await lab.write(scriptsOf("get", pods).setUp.split(/EOF\n/)[1]);
        await lab.button("Compare").click();
        await lab.button("My file").click();
        const run = await lab.button("Run both").elementHandle();
        return cpuTime(page, async () => {
          await run?.dispatchEvent("click");
          await shown(page, ".variant [data-pod]");
        });
      }),
    );
    reportGrowth(`${label}: start a comparison of two variants of pods`, sizes, times, "ms");
  });
}
