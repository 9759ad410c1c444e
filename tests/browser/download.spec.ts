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
  const loads = await page.evaluate(() => {
    const [firstPod] = performance.getEntriesByName("pod");
    const loads = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    return (loads as PerformanceResourceTiming[]).map((load) => ({
      name: load.name.split("/").pop() || "index.html",
      kib: load.encodedBodySize / 1024,
      isEarly: load.startTime < firstPod.startTime,
      isBlocking: load.initiatorType === "xmlhttprequest",
    }));
  });
  const report = (title: string, files: typeof loads) => {
    const kib = files.reduce((sum, file) => sum + file.kib, 0);
    for (const row of [...files, { name: `= ${title}`, kib }])
      console.log(`${row.kib.toFixed(1).padStart(8)} KiB  ${row.name}`);
    return kib;
  };
  const early = loads.filter((load) => load.isEarly);
  const total = report("gzipped download before the first pod", early);
  report(
    "after it",
    loads.filter((load) => !load.isEarly),
  );
  expect(early.map((file) => file.name)).toContain("rollout-lab-web_bg.wasm");
  expect(loads.filter((load) => load.isBlocking)).toEqual([]);
  expect(total).toBeLessThan(BUDGET_KIB);
});

test("the opening scene runs while the rest of the engine is late, and a command then fetches it", async ({
  lab,
  page,
}) => {
  const kinds: string[] = [];
  await page.route("**/rollout-lab-rest.wasm", async (route) => {
    kinds.push(route.request().resourceType());
    if (route.request().resourceType() === "xhr") await route.continue();
  });
  await page.goto("./?speed=60");
  await expect(page.getByRole("timer")).toHaveText(/^[1-9]/);
  await expect.poll(() => kinds).toEqual(["fetch"]);
  await lab.run("kubectl describe service web");
  await expect(lab.log()).toContainText("TargetPort:");
  expect(kinds).toEqual(["fetch", "xhr"]);
});
