import { expect, test } from "./lab";

const BUDGET_KIB = 400;

test(`the gzipped download before the first pod is under ${BUDGET_KIB} KiB`, async ({ lab, page }) => {
  await page.addInitScript(() => {
    const attachShadow = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) {
      const root = attachShadow.call(this, options);
      const mark = () => root.querySelector("[data-pod]") && performance.mark("pod");
      new MutationObserver(mark).observe(root, { subtree: true, childList: true });
      return root;
    };
  });
  await lab.open();
  const files = await page.evaluate(() => {
    const [firstPod] = performance.getEntriesByName("pod");
    const loads = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    return (loads as PerformanceResourceTiming[])
      .filter((load) => load.startTime < firstPod.startTime)
      .map((load) => ({ name: load.name.split("/").pop() || "index.html", kib: load.encodedBodySize / 1024 }));
  });
  const total = files.reduce((sum, file) => sum + file.kib, 0);
  for (const { name, kib } of [...files, { name: "before the first pod, gzipped", kib: total }]) {
    console.log(`${kib.toFixed(1).padStart(8)} KiB  ${name}`);
  }
  expect(files.map((file) => file.name)).toContain("rollout-lab-web_bg.wasm");
  expect(total).toBeLessThan(BUDGET_KIB);
});
