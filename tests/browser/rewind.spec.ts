// The clock stays paused throughout, so nothing here depends on how fast the machine is.
import { expect, type LabPage, test } from "./lab";

const IMAGE = "kubectl get deployment web -o jsonpath='image={..image}{\"\\n\"}'";

/** Finishes a rollout to v2 that begins at 0:30 or later, and gives the pods from before it. */
async function rollOut(lab: LabPage) {
  await lab.open("?paused");
  const before = await lab.podNames();
  await lab.run("sleep 20; echo rested");
  await lab.skipUntil(lab.log().getByText(/^rested/));
  await lab.button("Ship v2").click();
  await lab.skipUntil(lab.page.locator(".rollout .state.busy"));
  await lab.skipUntil(lab.page.locator(".rollout .state.good"));
  return before;
}

test("dragging the chart shows that moment on the stage, in the feed and to kubectl", async ({ lab, page }) => {
  const before = await rollOut(lab);
  const [after, end] = [await lab.podNames(), await page.getByRole("timer").innerText()];
  await expect(page.locator(".chart .area:not(.pale)")).toHaveCount(2);
  await expect(page.locator(".mark").filter({ hasText: "apply" })).toHaveCount(2);

  const slider = page.getByRole("slider");
  const [box, length] = [await slider.boundingBox(), Number(await slider.getAttribute("max"))];
  if (!box) throw new Error("the chart is not on the page");
  await page.mouse.move(box.x + box.width - 5, box.y + 20);
  await page.mouse.down();
  await page.mouse.move(box.x + (box.width * 25_500) / length, box.y + 20, { steps: 8 });
  await page.mouse.up();
  await expect(page.getByRole("timer")).toHaveText("0:25");
  await expect.poll(() => lab.podNames()).toEqual(before);
  await expect(page.locator("[data-endpoint]")).toHaveCount(4);
  await expect(page.locator(".feed")).not.toContainText("revision 2");
  await lab.run(IMAGE);
  await expect(lab.log()).toContainText("As it was at 0:25.\nimage=demo:v1");

  await slider.press("ArrowLeft");
  await expect(page.getByRole("timer")).toHaveText("0:24");
  await slider.press("Home");
  await expect(page.getByRole("timer")).toHaveText("0:00");
  await slider.press("End");
  await expect(page.getByRole("timer")).toHaveText(end);
  await expect.poll(() => lab.podNames()).toEqual(after);
  await expect(lab.button("Bring back the other future")).toBeHidden();
});

test("Back and Step undo each other, decision by decision", async ({ lab, page }) => {
  await rollOut(lab);
  const feed = page.locator(".feed");
  await lab.travel("Back");
  const seen = [await feed.innerText()];
  for (let step = 0; step < 3; step++) {
    await lab.travel("Back");
    await expect.poll(() => feed.innerText()).not.toBe(seen.at(-1));
    seen.push(await feed.innerText());
  }
  for (const text of seen.reverse().slice(1)) {
    await lab.button("Step").click();
    await expect.poll(() => feed.innerText()).toBe(text);
  }
});

test("a change in the past starts a new future, and the old one comes back", async ({ lab, page }) => {
  await rollOut(lab);
  const after = await lab.podNames();
  await page.getByRole("slider").fill("25000");
  await lab.button("Scale up").click();
  await expect(lab.log()).toContainText("A new future starts at 0:25.");
  await lab.skipUntil(lab.pods('[data-image="demo:v1"][data-ready="true"]').nth(4));
  await expect(lab.editor).toContainText("demo:v2");

  await lab.button("Bring back the other future").click();
  await expect.poll(() => lab.podNames()).toEqual(after);
  await lab.button("Bring back the other future").click();
  await expect(lab.pods('[data-image="demo:v1"]')).toHaveCount(5);

  await page.getByRole("slider").fill("20000");
  await lab.button("Scale down").click();
  await page.getByLabel("Bring back a future").selectOption("0");
  await expect.poll(() => lab.podNames()).toEqual(after);
});

test("playing on from the past runs the commands again", async ({ lab, page }) => {
  await rollOut(lab);
  await lab.run("clear");
  await page.getByRole("slider").fill("25000");
  await lab.skipUntil(page.locator(".rollout .state.busy"));
  await expect(lab.log()).toContainText(/kubectl apply -f web.yaml\s*deployment.apps\/web configured/);
});

test("a progress deadline is one click away", async ({ lab, page }) => {
  await lab.open("?paused");
  await lab.run("kubectl set image deployment/web web=demo:not-found; sleep 8; echo stuck");
  await lab.skipUntil(lab.log().getByText(/^stuck/m));
  await lab.button("Skip ahead").click();
  await expect(page.getByText("Progress deadline exceeded")).toBeVisible();
  await expect(page.getByRole("timer")).toHaveText(/^10:/);
  await lab.button("Zoom").click();
  await expect(page.locator(".chart .until")).toHaveText(/^10:/);
});
