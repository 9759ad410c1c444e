// Work that is too long for one frame.
import type { Page } from "@playwright/test";
import { expect, test } from "./lab";

/** Each look at the wall clock takes a while, so any work is long, however fast the machine is. */
function slowDown(page: Page) {
  return page.evaluate(() => {
    let now = performance.now();
    performance.now = () => (now += 50);
  });
}

test("long work shows a notice, and can be stopped or left to finish", async ({ lab, page }) => {
  await lab.open("?paused");
  await slowDown(page);
  await lab.button("Compare").click();
  await expect(page.locator(".working")).toContainText("Bringing both variants up");
  await expect(page.locator(".working")).toHaveCount(0);
  await expect(page.locator(".variant [data-pod]").first()).toBeVisible();
  await lab.button("Back to the lab").click();

  // Nothing is about to happen, which takes a long look through the traffic to find out.
  await lab.button("Skip ahead").click();
  await page.getByRole("progressbar").waitFor();
  await lab.button("Stop here").dispatchEvent("click");
  await expect(page.locator(".working")).toHaveCount(0);
  await expect(page.getByRole("timer")).toHaveText("0:17");
  await lab.run("kubectl get deployment web");
  await expect(lab.log()).toContainText("4/4");
});

test("a long command shows how far it is, and Ctrl+C or a click stops it", async ({ lab, page }) => {
  await lab.open("?empty&speed=60");
  await lab.run("kubectl create deployment web --image=demo:v1 --replicas=4000; sleep 30; echo made $?");
  await expect(lab.log()).toContainText("made 0");
  await lab.button("Pause").click();
  await slowDown(page);
  for (const stop of [() => lab.prompt().press("Control+c"), () => lab.button("Stop here").dispatchEvent("click")]) {
    await lab.run("kubectl describe pods >/dev/null; echo reached $?");
    await expect(page.getByRole("progressbar", { name: "Running the command…" })).toHaveAttribute("max", "4000");
    await stop();
    await expect(page.locator(".working")).toHaveCount(0);
  }
  await lab.run("kubectl get pods -o name | wc -l");
  await expect(lab.log()).toContainText(/wc -l\s*4000/);
  await expect(lab.log()).not.toContainText("reached 0");
});

test("an embed's set-up and its seek take several frames, and can be stopped", async ({ lab, page }) => {
  await page.goto("./blank.html");
  await slowDown(page);
  const setUp = "kubectl create deployment web --image=demo:v1 --replicas=50; kubectl rollout status deployment/web";
  const add = async (setUp: string) => {
    await import("./rollout-lab.js" as string);
    document.body.innerHTML = `<rollout-lab paused setup="${setUp}"></rollout-lab>`;
  };
  await page.evaluate(add, setUp);
  await expect(page.locator(".working")).toContainText("Setting up");
  await lab.button("Stop here").dispatchEvent("click");
  await expect(page.getByRole("alert")).toContainText("The set-up was stopped");

  await page.evaluate(add, "kubectl create deployment web --image=demo:crash");
  const seeking = page.locator("rollout-lab").evaluate(async (lab: HTMLElementTagNameMap["rollout-lab"]) => {
    await lab.seek(36_000);
    return lab.time;
  });
  await expect(page.getByRole("progressbar", { name: "Running ahead…" })).toBeVisible();
  await lab.button("Stop here").dispatchEvent("click");
  expect(await seeking).toBeLessThan(36_000);
});
