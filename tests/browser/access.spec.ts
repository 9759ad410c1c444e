import { expectAccessible } from "./axe";
import { expect, type LabPage, test } from "./lab";

/** Presses Tab until the focus is on this selector, which fails if anything on the way traps it. */
async function tabTo(lab: LabPage, selector: string) {
  const target = lab.page.locator(`${selector}:focus`);
  for (let presses = 0; presses < 80 && (await target.count()) === 0; presses++) await lab.page.keyboard.press("Tab");
  expect(await target.count(), selector).toBe(1);
}

test("the keyboard alone ships a version, inspects a pod and runs a command", async ({ lab, page }) => {
  await lab.open("?speed=30");
  await tabTo(lab, "button.accent");
  await page.keyboard.press("Enter");
  await expect(lab.pods('[data-image="demo:v1"]')).toHaveCount(0);
  await tabTo(lab, "[data-pod]");
  await page.keyboard.press("Enter");
  await expect(page.locator(".inspector pre")).toContainText("demo:v2");
  await tabTo(lab, "textarea");
  await page.keyboard.type("kubectl get service web\n");
  await expect(lab.log()).toContainText("ClusterIP");
  await tabTo(lab, ".tools button");
});

for (const width of [360, 768, 1024, 1920]) {
  test(`nothing spills out of a window ${width} px wide in mid-rollout`, async ({ lab, page }) => {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ reducedMotion: "reduce" });
    await lab.open("?paused");
    await lab.button("Ship v2").click();
    while ((await lab.pods().count()) < 6) await lab.button("Step").click();
    const spilling = await page
      .locator(".root, header, .theatre > .scrolls, .card, .side, .editor")
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className));
    expect(spilling).toEqual([]);
  });
}

test("the theme follows the system until it is switched, and is then remembered", async ({ lab, page }) => {
  const header = page.locator("header");
  await page.emulateMedia({ colorScheme: "dark" });
  await lab.open();
  await expect(header).toHaveCSS("background-color", "rgb(22, 27, 36)");
  await lab.button("Switch light and dark").click();
  await lab.open();
  await expect(header).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("reduced motion turns the animations off", async ({ lab, page }) => {
  await lab.open();
  await expect(lab.pods().first()).toHaveCSS("animation-duration", "0.35s");
  await page.emulateMedia({ reducedMotion: "reduce" });
  await expect(lab.pods().first()).toHaveCSS("animation-duration", "0s");
});

test("axe finds nothing serious in the page, in mid-rollout or in its dialog", async ({ lab, page }) => {
  await lab.open("?paused");
  await lab.button("Ship v2").click();
  await lab.skipUntil(page.locator(".pod.terminating").first());
  await expectAccessible(page);
  await lab.pods().first().click();
  await lab.button("Share").click();
  await expectAccessible(page);
});
