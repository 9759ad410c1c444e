import { readFileSync } from "node:fs";
import { expect, test } from "./lab";

const example = readFileSync("static/example.yaml", "utf8");

test("an edited image replaces every pod while ready endpoints keep to the floor", async ({ lab, page }) => {
  await lab.open("?speed=5");
  await expect(lab.pods('[data-image="demo:v1"][data-ready="true"]')).toHaveCount(4);
  const readyCounts = await page.locator(".stage").evaluateHandle((stage) => {
    const counts: number[] = [];
    const count = () => counts.push(stage.querySelectorAll('[data-endpoint][data-ready="true"]').length);
    new MutationObserver(count).observe(stage, { subtree: true, childList: true, attributes: true });
    return counts;
  });

  await lab.write(example.replace("demo:v1", "demo:v2"));
  await lab.editor.press("Control+Enter");
  await expect(lab.log()).toContainText("deployment.apps/web configured");
  await expect(lab.pods('[data-image="demo:v2"][data-ready="true"]')).toHaveCount(4);
  await expect(lab.pods()).toHaveCount(4);
  expect(Math.min(...(await readyCounts.jsonValue()))).toBe(3);

  const name = await lab.pods().first().getAttribute("data-pod");
  const endpoint = page.locator(`[data-endpoint="${name}"]`);
  await lab.pods().first().click();
  await lab.button("Make unready").click();
  await expect(lab.log()).toContainText(`lab fault pod/${name} unready`);
  await expect(endpoint).toHaveAttribute("data-ready", "false");
  await lab.button("Heal").click();
  await expect(endpoint).toHaveAttribute("data-ready", "true");
});

test("a bad image stalls the rollout with a reason, and Undo ends it", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.button("Bad image").click();
  await expect(lab.editor).toContainText("demo:not-found");
  await expect(lab.pods('[data-image="demo:not-found"]').first()).toContainText("ImagePullBackOff");
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(3);
  await expect(page.locator(".waits")).toContainText("Waiting");
  await lab.button("Events").click();
  await expect(page.locator(".feed")).toContainText("Failed to pull image");
  await lab.button("Undo").click();
  await expect(lab.pods('[data-image="demo:v1"][data-ready="true"]')).toHaveCount(4);
  await expect(lab.pods()).toHaveCount(4);
});

test("the inspector describes a pod, shows its YAML and logs, and deletes it", async ({ lab, page }) => {
  await lab.open("?speed=10");
  const name = await lab.pods().first().getAttribute("data-pod");
  await lab.pods().first().click();
  const text = page.locator(".inspector pre");
  await expect(text).toContainText("Controlled By:");
  await lab.button("YAML").click();
  await expect(text).toContainText(`name: ${name}`);
  await lab.button("Logs").click();
  await expect(text).toContainText("listening on :8080");
  await lab.button("Delete").click();
  await expect(lab.pods(`[data-pod="${name}"]`)).toHaveCount(0);
  await expect(page.locator(".inspector")).toContainText("It has been deleted.");
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(4);
});

test("a paused lab moves only by steps, and Reset starts it again", async ({ lab, page }) => {
  await lab.open("?paused");
  const start = await page.getByRole("timer").innerText();
  await lab.button("Ship v2").click();
  await expect(lab.log()).toContainText("deployment.apps/web configured");
  await expect(page.getByRole("timer")).toHaveText(start);
  const arrived = lab.pods('[data-image="demo:v2"][data-ready="true"]');
  for (let step = 0; step < 40 && (await arrived.count()) === 0; step++) await lab.button("Step").click();
  await expect(arrived).toHaveCount(1);
  await lab.button("Reset").click();
  await expect(lab.pods('[data-image="demo:v1"]')).toHaveCount(4);
  await expect(lab.editor).toContainText("demo:v1");
});

test("an empty cluster is one click or one URL away", async ({ lab, page }) => {
  await lab.open("?empty");
  await expect(page.getByText("nothing running")).toBeVisible();
  await lab.button("Example").click();
  await expect(lab.pods()).toHaveCount(4);
  await lab.button("Empty cluster").click();
  await lab.run("kubectl get pods");
  await expect(lab.log()).toContainText("No resources found in default namespace.");
  await expect(lab.pods()).toHaveCount(0);
});

test("a settled scene without traffic changes nothing but its clock, and asks for no frames", async ({ lab, page }) => {
  await lab.open("?speed=60");
  await lab.button("Traffic to service/web").click();
  await expect(page.locator(".dots i")).toHaveCount(0);
  await expect(page.getByRole("timer")).toHaveText(/^([3-9]|\d\d):/);
  const work = await page.locator(".lab").evaluate(async (root) => {
    const work = { frames: 0, changes: 0 };
    let ticks = 0;
    window.requestAnimationFrame = () => ++work.frames;
    await new Promise<void>((resolve) => {
      new MutationObserver((records) => {
        work.changes += records.filter((record) => !record.target.parentElement?.closest(".timeline")).length;
        if (++ticks === 8) resolve();
      }).observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    });
    return work;
  });
  expect(work).toEqual({ frames: 0, changes: 0 });
});

test("hundreds of pods are drawn as tiles, and billions leave the page responsive", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.run("kubectl scale deployment web --replicas=200");
  await expect(page.locator("[data-service]")).toContainText("200/200 ready");
  expect((await lab.pods().first().boundingBox())?.width).toBeLessThan(30);
  await lab.run("kubectl scale deployment web --replicas=2000000000");
  await lab.run("echo still $(echo here)");
  await expect(lab.log()).toContainText("still here");
  await lab.button("Reset").click();
  await expect(lab.pods()).toHaveCount(4);
});
