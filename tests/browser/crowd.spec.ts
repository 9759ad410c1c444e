// Large clusters: the dense view, and work that is too long for one frame.
import type { Page } from "@playwright/test";
import { expect, type LabPage, test } from "./lab";

/** How many cells of the drawing are painted as pods at a stage. */
function cells(page: Page, stage: string) {
  return page.locator(".crowd svg").evaluateAll((drawings: SVGSVGElement[], stage) => {
    let count = 0;
    for (const drawing of drawings) {
      const { width, height } = drawing.viewBox.baseVal;
      for (const path of drawing.querySelectorAll<SVGPathElement>(`path.${stage}`)) {
        for (let x = 5; x < width; x += 10) for (let y = 5; y < height; y += 10) count += +path.isPointInFill({ x, y });
      }
    }
    return count;
  }, stage);
}

async function grow(lab: LabPage, pods: number) {
  await lab.open("?speed=10");
  await lab.run(`lab node add ${Math.ceil(pods / 100)}; kubectl scale deployment/web --replicas=${pods}`);
  await expect(lab.page.locator(".tally")).toHaveText(`${pods}Ready`);
}

test("every pod of a large Deployment has a cell, which pointer and keys can inspect", async ({ lab, page }) => {
  await grow(lab, 300);
  expect(await cells(page, "ready")).toBe(300);
  await expect(page.locator('[data-service="web"]')).toContainText("300/300");
  await expect(page.locator(".wires path")).toHaveCount(1);

  await page.locator(".crowd").click({ position: { x: 100, y: 40 } });
  const clicked = await lab.pods().getAttribute("data-pod");
  await expect(page.locator(".inspector h2")).toHaveText(String(clicked));
  await lab.pods().press("End");
  await expect(lab.pods()).not.toHaveAttribute("data-pod", String(clicked));
  const last = String(await lab.pods().getAttribute("data-pod"));
  await lab.button("Make unready").click();
  await expect.poll(() => cells(page, "not-ready")).toBe(1);
  await lab.button("Delete").click();
  await expect(page.locator(".inspector")).toContainText("It has been deleted.");
  await expect(lab.pods()).toHaveAttribute("data-pod", last);
  await lab.pods().press("Enter");
  await expect(page.locator(".inspector h2")).toHaveText(last);

  await lab.button("Node").click();
  await expect.poll(() => cells(page, "ready")).toBe(300);
});
