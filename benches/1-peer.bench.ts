// The same work on @ngrok/webernetes and on us, each in a fresh page of the same Chromium.
import type { Page } from "@playwright/test";
import { build } from "esbuild";
import { expect, test } from "../tests/browser/lab";
import { headlessTimes, inFreshPage } from "./headless";
import { cpuTime, median, scriptsOf } from "./measure";
import { reportLead } from "./report";

const LEAD = 1000;
const RUNS = 15;
/** As many as rollout/cases.rs gives us. */
const nodesFor = (pods: number) => 3 + Math.floor(pods / 60);

/** The face of peer/driver.ts, whose own types need the peer installed. */
interface Peer {
  start(): Promise<void>;
  rollOut(replicas: number, image: string): Promise<void>;
  idle(seconds: number): Promise<void>;
  readyEndpoints(): Promise<number>;
}

async function peerTime(from: Page, pods: number, work: (peer: Peer, pods: number) => Promise<void>) {
  const bundle = await build({
    entryPoints: ["benches/peer/driver.ts"],
    bundle: true,
    minify: true,
    globalName: "driver",
    write: false,
  });
  return inFreshPage(from, "about:blank", async (page) => {
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    const peer = await page.evaluateHandle<Peer>(`new driver.Peer(${nodesFor(pods)})`);
    await peer.evaluate((peer) => peer.start());
    await peer.evaluate((peer, pods) => peer.rollOut(pods, "demo:v1"), pods);
    const time = await cpuTime(page, () => peer.evaluate(work, pods));
    await peer.evaluate((peer) => peer.idle(1));
    expect(await peer.evaluate((peer) => peer.readyEndpoints())).toBe(pods);
    return time;
  });
}

test.describe.configure({ timeout: 600_000 });

const update = (peer: Peer, pods: number) => peer.rollOut(pods, "demo:v2");

for (const [name, work, pods, onPeer] of [
  ["rolling update", "Rolling update", 100, update],
  ["rolling update", "Rolling update", 300, update],
  ["idle hour", "Idle hour", 100, (peer: Peer) => peer.idle(3600)],
] as const) {
  test(`against the peer: ${name} of ${pods}`, async ({ page, site }) => {
    const scripts = scriptsOf(name, pods);
    const times = await inFreshPage(page, `${site}blank.html`, (page) => headlessTimes(page, scripts, RUNS));
    const peer = await peerTime(page, pods, onPeer);
    reportLead(`${work}, ${pods} pods, first run`, times[0], peer, LEAD);
    reportLead(`${work}, ${pods} pods, warm`, median(times), peer, LEAD);
  });
}
