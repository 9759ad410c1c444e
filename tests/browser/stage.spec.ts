import { expect, test } from "./lab";

test("each wire runs from an endpoint to its pod, also after a resize", async ({ lab, page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await lab.open("?paused");
  for (const width of [1440, 1000]) {
    await page.setViewportSize({ width, height: 900 });
    const joined = () =>
      page.locator(".wires path").evaluateAll((wires: SVGPathElement[]) =>
        wires.map((wire) => {
          const at = (length: number, nudge: number) => {
            const { x, y } = wire.getPointAtLength(length).matrixTransform(wire.getScreenCTM() ?? undefined);
            return (wire.getRootNode() as ShadowRoot).elementFromPoint(x, y + nudge)?.closest("button")?.dataset;
          };
          const endpoint = at(0, -4)?.endpoint;
          return endpoint !== undefined && endpoint === at(wire.getTotalLength(), 4)?.pod;
        }),
      );
    await expect.poll(joined).toEqual([true, true, true, true]);
  }
});

test("a pod fades out where it stood, and the others keep their elements and places", async ({ lab, page }) => {
  await lab.open("?speed=10");
  const [first, ...others] = await lab.pods().elementHandles();
  const lefts = () => Promise.all(others.map((pod) => pod.evaluate((own: HTMLElement) => own.offsetLeft)));
  const before = await lefts();
  const ghosts = await page.locator(".ghosts").evaluateHandle((layer) => {
    const seen = { count: 0 };
    layer.addEventListener("animationend", () => seen.count++);
    return seen;
  });
  await lab.run(`kubectl delete pod ${await first.getAttribute("data-pod")}`);
  await expect.poll(async () => (await ghosts.jsonValue()).count).toBeGreaterThan(0);
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(4);
  await expect(lab.pods()).toHaveCount(4);
  await expect(page.locator(".ghosts > *")).toHaveCount(0);
  const places = await lab
    .pods()
    .evaluateAll((pods, kept) => kept.map((pod) => pods.indexOf(pod as HTMLElement)), others);
  expect(places).toEqual([0, 1, 2]);
  for (const [place, left] of (await lefts()).entries()) expect(Math.abs(left - before[place])).toBeLessThan(10);
});

test("every stage of a pod has its own word and glyph", async ({ lab }) => {
  await lab.open("?speed=30");
  await lab.run(`kubectl run lost --image=demo:not-found; kubectl run crash --image=demo:crash
    kubectl run done --image=busybox --restart=Never; kubectl run stubborn --image=demo:stubborn
    kubectl run homeless --image=demo:v1 --overrides='{"spec":{"nodeSelector":{"disk":"none"}}}'
    sleep 5; kubectl delete pod stubborn --grace-period=99999 --wait=false`);
  for (const [name, word, glyph] of [
    ["lost", "ImagePullBackOff", "blocked"],
    ["crash", "CrashLoopBackOff", "crashing"],
    ["done", "Completed", "completed"],
    ["homeless", "Pending", "pending"],
    ["stubborn", "Terminating", "terminating"],
  ]) {
    await expect(lab.pods(`[data-pod="${name}"]:has(.icon.${glyph})`)).toContainText(word);
  }
});

test("nine applications fit side by side, each under its own Service", async ({ lab, page }) => {
  await lab.open("?empty&speed=30");
  await lab.run(
    "for n in $(seq 9); do kubectl create deployment app-$n --image=nginx; kubectl expose deployment app-$n --port=80; done",
  );
  await expect(page.locator('[data-endpoint][data-ready="true"]')).toHaveCount(9);
  for (const number of [1, 5, 9]) {
    const section = page.locator(".section", { has: page.locator(`[data-service="app-${number}"]`) });
    await expect(section.locator("[data-pod]")).toHaveAttribute("data-pod", new RegExp(`^app-${number}-`));
  }
  await expect(page.locator('[data-service="app-6"]')).toBeInViewport();
});

test("the Events panel lists the newest first", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.button("Events").click();
  await lab.button("Scale down").click();
  await expect(page.locator(".events li").first()).toContainText("Killing");
  await expect(page.locator(".events li").last()).toContainText(/ScalingReplicaSet|SuccessfulCreate/);
});

test("twelve applications are all in view, and the one that rolls or is chosen opens", async ({ lab, page }) => {
  const section = (name: string) => page.locator(".section", { has: page.locator(`[data-service="${name}"]`) });
  await page.setViewportSize({ width: 1440, height: 900 });
  await lab.open("?speed=30");
  await lab.run(
    "for n in $(seq 10 20); do kubectl create deployment app-$n --image=nginx; kubectl expose deployment app-$n --port=80; done",
  );
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(15);
  for (const pod of await lab.pods().all()) await expect(pod).toBeInViewport({ ratio: 1 });
  await expect(lab.button("Ship v2")).toHaveCount(0);

  await lab.run("kubectl set image deployment/web web=demo:not-found");
  await expect(page.getByRole("combobox", { name: "Charted workload" })).toHaveValue("default/web");
  await expect(section("web").locator(".gauge")).toBeInViewport({ ratio: 1 });
  await expect(section("app-13").locator("[data-endpoint]")).toBeHidden();
  await section("app-13").locator("[data-pod]").click();
  await expect(section("app-13").locator("[data-endpoint]")).toBeVisible();
});
