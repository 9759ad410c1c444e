import { block, call, deployment, fromManual, readyPods, test } from "./guest";
import { expect } from "./lab";

test("the manual's API example runs, starting a lab that is off screen", async ({ host, page }) => {
  const content = block("yaml", deployment("hello"));
  const element = await host.open(`<div class="gap"></div><rollout-lab speed="10">${content}</rollout-lab>`);
  const result = await page.evaluate(`(async () => { ${fromManual("whenDefined")}; return { output, status } })()`);
  expect(result).toEqual({ output: expect.stringMatching(/scaled.*successfully rolled out/s), status: 0 });
  expect(await call(element, (lab) => lab.paused)).toBe(true);
  await expect(element.getByTitle("Return to the latest moment")).toBeAttached();
});

test("run, apply, play, pause, seek and reset act in order, and tell of it in events", async ({ host }) => {
  const element = await host.open('<div class="gap"></div><rollout-lab empty paused></rollout-lab>');
  const seen = await element.evaluate(async (lab: HTMLElementTagNameMap["rollout-lab"], manifest) => {
    const events = new Set<string>();
    for (const type of ["ready", "play", "pause", "timeupdate", "clusterchange", "command", "failure"]) {
      lab.addEventListener(type, () => events.add(type));
    }
    const count = async () => (await lab.run("kubectl get pods -o name | wc -l")).output;
    const applied = await lab.apply(manifest, "a b.yaml");
    await lab.seek(90);
    const ahead = [lab.time, await count()];
    await lab.run("kubectl delete -f 'a b.yaml'");
    await lab.seek(150);
    const deleted = await count();
    await lab.seek(30);
    const back = [lab.time, await count()];
    await lab.play();
    await lab.pause();
    const watch = lab.run("kubectl get pods -w");
    await lab.reset();
    const [failed, refused] = [await lab.run("exit 3"), await lab.seek(Number.NaN).catch(String)];
    return { applied, ahead, deleted, back, watch: (await watch).status, failed, refused, events: [...events].sort() };
  }, deployment("a"));
  expect(seen).toEqual({
    applied: { output: "deployment.apps/a created\n", status: 0 },
    ahead: [90, "2\n"],
    deleted: "0\n",
    back: [30, "2\n"],
    watch: 130,
    failed: { output: "", status: 3 },
    refused: expect.stringContaining("TypeError: seek takes"),
    events: ["clusterchange", "command", "pause", "play", "ready", "timeupdate"],
  });
  const abandoned = await call(element, async (lab) => {
    const sleep = lab.run("sleep 5");
    await lab.pause();
    lab.remove();
    return sleep.catch((error) => error.name);
  });
  expect(abandoned).toBe("AbortError");
});

for (const width of [1280, 390]) {
  test(`Run buttons drive one lab, which stays in view at ${width} px`, async ({ host, lab, page }) => {
    await page.setViewportSize({ width, height: 800 });
    const element = await host.open(`<rollout-lab empty speed="10" run-buttons></rollout-lab><div class="gap"></div>
      ${block("yaml", deployment("shop"))}${block("sh", "kubectl get pods -w")}${block("text", "NAME READY")}
      ${block("sh", "kubectl delete all --all", "data-no-run")}${block("bash", "$ kubectl scale deploy/shop --replicas=4")}`);
    const buttons = page.locator(".rollout-lab-run button");
    await expect(buttons).toHaveText(["Apply", "Run", "Run"]);
    const top = () => page.locator(".gap").evaluate((gap) => gap.getBoundingClientRect().top + scrollY);
    const before = await top();
    for (const button of await buttons.all()) await button.click();
    await expect(readyPods(element)).toHaveCount(4);
    await expect(readyPods(element).first()).toBeInViewport();
    await expect(lab.log()).toContainText("deployment.apps/shop scaled");
    await expect(lab.prompt()).toBeInViewport();
    expect(await top()).toBe(before);
    await lab.button("Hide").click();
    await expect(lab.prompt()).not.toBeInViewport();
    await call(element, (lab) => lab.remove());
    await expect(buttons).toHaveCount(0);
  });
}
