import type { Locator } from "@playwright/test";
import { expect, test } from "./lab";

const count = async (counter: Locator) => Number(await counter.locator("b").innerText());

test("the opening scene has traffic, which its switch stops and starts", async ({ lab, page }) => {
  await lab.open();
  const [served, toggle] = [page.locator(".served"), lab.button("Traffic to service/web")];
  await expect(lab.log()).toContainText("lab traffic service/web --rate 20");
  await expect(page.locator(".dots .hue-0").first()).toBeAttached();
  await toggle.click();
  await expect(lab.log()).toContainText("lab traffic service/web --rate 0");
  await expect(toggle).toHaveAttribute("aria-pressed", "false");
  await expect(page.locator(".dots i")).toHaveCount(0);
  const before = await count(served);
  await toggle.click();
  await expect.poll(() => count(served)).toBeGreaterThan(before);
  expect(await count(page.locator(".failed"))).toBe(0);
});

test("a Service made on an empty cluster gets no requests until it is asked to", async ({ lab, page }) => {
  await lab.open("?empty&speed=10");
  await lab.run(
    "kubectl create deployment a --image=demo:v1; kubectl expose deployment a --port=80 --target-port=8080",
  );
  await expect(page.locator(".preview")).toContainText("demo v1");
  await expect(page.locator(".served")).toHaveCount(0);
  await lab.button("Traffic to service/a").click();
  await expect(page.locator(".version")).toContainText("demo:v1");
});

test("failures are counted by revision and by sort, drawn as crosses, and reported", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.run(
    "kubectl set image deployment/web web=demo:errors; kubectl rollout status deployment/web; sleep 9; echo over-$?",
  );
  await expect(lab.log()).toContainText("over-0");
  await lab.button("Pause").click();
  const failed = await count(page.locator(".failed"));
  await expect(page.locator(".loss.sort")).toHaveText(`${failed} × 5xx`);
  await expect(page.locator(".version", { hasText: "demo:errors" }).locator(".loss")).toHaveText(`${failed}`);
  await expect(page.locator(".preview .status")).toHaveText("500");
  await expect(page.locator(".dots .lost").first()).toHaveCSS("clip-path", /polygon/);
  await lab.button("Report").click();
  await expect(page.locator(".report h2")).toHaveText(`${failed} requests failed`);
  await expect(page.getByRole("row", { name: "Fewest available" })).toContainText("3");
});

test("a flood at full speed touches no pod, and keeps to a few dots", async ({ lab, page }) => {
  await lab.open("?speed=60");
  await expect(page.getByRole("timer")).toHaveText(/^([3-9]|\d\d):/);
  await lab.run("lab traffic service/web --rate 1000");
  await expect(lab.button("Traffic to service/web")).toHaveText("1000 req/s");
  const work = await page.locator(".stage").evaluate(async (stage) => {
    const work = { others: 0, mostDots: 0 };
    let looks = 0;
    await new Promise<void>((resolve) => {
      new MutationObserver((records) => {
        work.others += records.filter((record) => !record.target.parentElement?.closest(".meter")).length;
        work.mostDots = Math.max(work.mostDots, stage.querySelectorAll(".dots i").length);
        if (++looks === 80) resolve();
      }).observe(stage, { subtree: true, childList: true, attributes: true, characterData: true });
    });
    return work;
  });
  expect(work.others).toBe(0);
  expect(work.mostDots).toBeGreaterThan(0);
  expect(work.mostDots).toBeLessThanOrEqual(48);
});

test("a rewind shows the counters and the requests of that moment, standing still", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.button("Ship v2").click();
  await expect(lab.pods('[data-image="demo:v1"]')).toHaveCount(0);
  await lab.button("Pause").click();
  await expect(page.locator(".dots .hue-1").first()).toHaveCSS("animation-play-state", /^paused/);
  await page.getByRole("slider").fill("12000");
  await expect(page.locator(".version")).toHaveText(/^demo:v1\d+$/);
  await expect(page.locator(".dots .hue-1")).toHaveCount(0);
  await expect(page.locator(".dots .hue-0").first()).toBeAttached();
  const earlier = await count(page.locator(".served"));
  await page.getByRole("slider").fill("14000");
  await expect(page.locator(".served b")).toHaveText(`${earlier + 40}`);
});

test("with reduced motion no request moves, and the counters still do", async ({ lab, page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await lab.open();
  const before = await count(page.locator(".served"));
  await expect.poll(() => count(page.locator(".served"))).toBeGreaterThan(before);
  expect(await page.locator(".dots").evaluate((dots) => dots.getAnimations({ subtree: true }).length)).toBe(0);
});

test("a Service's preview reaches each pod in time, and a forwarded port's stays on one", async ({ lab, page }) => {
  await lab.open("?paused");
  const seen = new Set();
  for (let reloads = 0; reloads < 40 && seen.size < 4; reloads++) {
    await lab.button("Reload web").click();
    seen.add(await page.locator(".preview .from").getAttribute("title"));
  }
  expect([...seen].sort()).toEqual((await lab.podNames()).sort());

  const [pod] = seen;
  await lab.button("Play").click();
  await lab.run(`kubectl port-forward pod/${pod} 9000:8080`);
  await expect(page.locator(".forward")).toContainText(/localhost:9000.*200.*demo v1/);
  await lab.button("Reload localhost:9000").click();
  await expect(page.locator(".forward .from")).toHaveAttribute("title", `${pod}`);
  await lab.prompt().press("Control+c");
  await expect(page.locator(".forward")).toHaveCount(0);
});
