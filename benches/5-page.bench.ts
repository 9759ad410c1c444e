// How the page feels: frames, rest, typing, and work that is too long for one frame.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type { RolloutLabElement } from "../static/api";
import { type LabPage, test } from "../tests/browser/lab";
import { drawn, embedded, linkTo, shown, typed } from "./drive";
import { percentile, traced } from "./frames";
import { cpuTime, inTurn, median, scriptsOf } from "./measure";
import { count, reportFigure } from "./report";

const EXAMPLE = readFileSync("static/example.yaml", "utf8");
const TRAFFIC = "lab traffic service/web --rate 20";
const RELEASE = "kubectl set image deployment/web web=demo:v2";

const example = (pods: number) => EXAMPLE.replace("replicas: 4", `replicas: ${pods}`);

/** The page's example at another size, a minute after it was applied. */
async function openExample(lab: LabPage, pods: number, then = "", seconds = 60) {
  const nodes = pods > 200 ? `lab node add ${Math.ceil(pods / 60)}\n` : "";
  await lab.open(linkTo([[0, `${nodes}kubectl apply -f - <<EOF\n${example(pods)}EOF\n${then}`]], seconds));
  await lab.button("OK").click();
}

/** Unlike `shown`, it asks the page seldom enough not to weigh on its frames. */
function rarelyAsk(page: Page, selector: string) {
  const isShown = (selector: string) => document.querySelector("rollout-lab")?.shadowRoot?.querySelector(selector);
  return page.waitForFunction(isShown, selector, { polling: 500, timeout: 0 });
}

for (const pods of [20, 200, 5000]) {
  test(`page: frames with ${pods} pods`, async ({ lab, page }) => {
    await openExample(lab, pods, TRAFFIC);
    await lab.run(RELEASE);
    await lab.prompt().blur();
    const play = await lab.button("Play").elementHandle();
    const { frames } = await traced(page, async () => {
      await play?.dispatchEvent("click");
      await rarelyAsk(page, ".rollout .state.busy");
      await rarelyAsk(page, ".rollout .state.good");
    });
    const work = `Frames in a rollout of ${count(pods)} pods with traffic`;
    reportFigure(`${work}, 95th percentile of ${frames.length}`, percentile(frames, 95), "ms", 8);
    reportFigure(`${work}, the longest`, Math.max(...frames), "ms");
  });
}

test("page: at rest", async ({ lab, page }) => {
  const seconds = 6;
  await openExample(lab, 4);
  await lab.button("Play").click();
  await page.waitForTimeout(1500);
  const time = await cpuTime(page, () => page.waitForTimeout(seconds * 1000));
  reportFigure("A settled scene without traffic, while the clock runs", time / seconds / 10, "% of a core", 1);
});

test("page: off screen", async ({ page }) => {
  const seconds = 6;
  await page.goto("./blank.html");
  await embedded(page, {});
  await shown(page, ".dots i");
  await page.evaluate(() => document.body.style.setProperty("padding-top", "300vh"));
  await page.waitForTimeout(2500);
  const time = await cpuTime(page, () => page.waitForTimeout(seconds * 1000));
  reportFigure("An embed with traffic, off screen", time / seconds / 10, "% of a core", 1);
});

test("page: diagnostics", async ({ lab, page }) => {
  const copies = Math.ceil(2000 / EXAMPLE.split("\n").length);
  await lab.open("?paused");
  const manifests = Array.from({ length: copies }, (_, number) => EXAMPLE.replaceAll("web", `app-${number}`));
  await lab.write(`${manifests.join("---\n")}x: y`);
  await shown(page, ".findings .error");
  const times = await inTurn([..."abcdefg"], (letter) =>
    cpuTime(page, async () => {
      await page.keyboard.press(letter);
      await page.waitForTimeout(500);
    }),
  );
  reportFigure("A key press and its diagnostics in 2,000 lines, median", median(times), "ms", 30);
});

async function reportLongest(page: Page, work: string, start: () => Promise<unknown>) {
  const { tasks } = await traced(page, async () => {
    await start();
    await drawn(page);
    await rarelyAsk(page, ".lab:not(:has(.working))");
  });
  reportFigure(`Longest task: ${work}`, Math.max(...tasks), "ms");
}

test("page: long commands", async ({ lab, page }) => {
  await openExample(lab, 10_000);
  for (const command of [
    "get pods -o wide",
    "get pods -o yaml",
    "describe pods",
    "describe replicasets",
    "events",
    "logs -l app=web",
    "label pods --all tier=front",
    "delete pods --all --wait=false",
  ]) {
    await reportLongest(page, `${command}, 10,000 pods`, await typed(lab, `kubectl ${command}`));
    await lab.run("clear");
  }
});

test("page: long work in an embed", async ({ page }) => {
  await page.goto("./blank.html");
  const withoutWait = scriptsOf("Deployments, a Service each", 1000).timed.replace(/.*$/, "");
  const attributes = { paused: "", panels: "stage terminal", setup: scriptsOf("get", 2000).setUp };
  await reportLongest(page, "a set-up of 2,000 pods", () => embedded(page, attributes));
  const lab = page.locator("rollout-lab");
  const apply = (lab: RolloutLabElement, script: string) => lab.run(script);
  await reportLongest(page, "apply 1,000 Deployments and Services", () => lab.evaluate(apply, withoutWait));
  await reportLongest(page, "seek() a minute ahead from there", () =>
    lab.evaluate((lab: RolloutLabElement) => lab.seek(lab.time + 60)),
  );
});

test("page: long work", async ({ lab, page }) => {
  const longest = (work: string, start: () => Promise<unknown>) => reportLongest(page, work, start);
  await openExample(lab, 5000, `sleep 30; ${RELEASE}`, 120);
  await longest("seek into a rollout of 5,000 pods", () => page.getByRole("slider").fill("38000"));
  await longest("Skip in it", () => lab.button("Skip ahead").click());
  await lab.write(example(300));
  await lab.button("Compare").click();
  await lab.button("My file").click();
  await longest("compare two variants of 300 pods", () => lab.button("Run both").click());
  await lab.button("Back to the lab").click();
  await lab.button("Reset").click();
  await longest("an endless shell loop", async () => {
    await lab.run("while true; do n=$((n + 1)); done");
    await page.waitForTimeout(2500);
  });
});
