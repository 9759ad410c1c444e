import type { Page } from "@playwright/test";
import { expect, test } from "./lab";

const cells = (page: Page, label: string) => page.getByRole("row", { name: label }).getByRole("cell");

for (const [preset, line] of [
  ["Strategy", "type: Recreate"],
  ["Readiness probe", "readinessProbe:"],
  ["preStop", "preStop:"],
]) {
  test(`one click compares: ${preset}`, async ({ lab, page }) => {
    await lab.open("?speed=10");
    await lab.button("Compare").click();
    await lab.button(preset).click();
    await expect(page.locator(".variant ins").filter({ hasText: line })).toHaveCount(1);
    await expect(page.locator('.variant [data-ready="true"][data-pod]:not([data-image="demo:v1"])')).toHaveCount(8);
    await expect(cells(page, "Duration")).toHaveText([/ s$/, / s$/]);
    await expect(cells(page, "Failed requests")).toHaveText([/^[1-9]\d* of/, /^0 of [1-9]/]);

    await page.getByRole("slider").fill("4500");
    await expect(page.locator('.variant [data-image="demo:v1"]')).toHaveCount(8);
    await expect(page.locator(".variant [data-pod]")).toHaveCount(8);
  });
}

test("the user's own file is compared with a changed copy, while the lab waits", async ({ lab, page }) => {
  await lab.open("?paused&speed=10");
  const [pods, time] = [await lab.podNames(), await page.getByRole("timer").innerText()];
  await lab.button("Compare").click();
  await lab.button("My file").click();
  const copy = page.getByRole("textbox", { name: "Variant B" });
  await copy.fill((await copy.inputValue()).replace("replicas: 4", "replicas: 2"));
  await lab.button("Run both").click();
  await expect(page.locator(".variant ins")).toHaveText([/replicas: 4/, /replicas: 2/]);
  await expect(cells(page, "Fewest available")).toHaveText(["3", "2"]);

  await lab.button("Edit").click();
  await copy.fill("kind: Nonsense");
  await lab.button("Run both").click();
  await expect(page.getByRole("region", { name: "Variant B" })).toContainText("apiVersion not set");

  await lab.button("Back to the lab").click();
  await expect(page.getByRole("timer")).toHaveText(time);
  expect(await lab.podNames()).toEqual(pods);
});
