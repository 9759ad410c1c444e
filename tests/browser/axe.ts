import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** Fails on any serious or critical finding of axe, in light and in dark. Pause the clock first. */
export async function expectAccessible(page: Page, within = "html") {
  for (const colorScheme of ["light", "dark"] as const) {
    // A colour that is half way through a transition has no meaningful contrast.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations, passes } = await new AxeBuilder({ page }).include(within).setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect(found, colorScheme).toEqual([]);
    expect(passes.map(({ id }) => id)).toContain("color-contrast");
  }
}
