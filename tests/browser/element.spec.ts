import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./lab";

/** The commands of a transcript, with their here-documents, as one script. */
function scriptOf(path: string) {
  const commands = readFileSync(path, "utf8").matchAll(/^\$ (.*<<'?(\w+)'?.*\n[\s\S]*?^\2$|.*)/gm);
  return [...commands].map((command) => `${command[1]}\n`).join("");
}

for (const folder of ["rollouts", "probes", "services", "kubectl", "manifests"]) {
  test(`createLab gives the native binary's bytes for the ${folder} transcripts`, async ({ page }) => {
    await page.goto("blank.html");
    const names = readdirSync(`tests/transcripts/${folder}`);
    expect(names.length).toBeGreaterThan(0);
    for (const [seed, name] of names.entries()) {
      const script = `${scriptOf(`tests/transcripts/${folder}/${name}`)}true\n`;
      const command = ["run", "--seed", `${seed}`, "-"];
      const output = execFileSync(`${process.cwd()}/target/debug/rollout-lab`, command, {
        input: script,
        encoding: "utf8",
        cwd: test.info().outputPath(),
      });
      const inBrowser = await page.evaluate(
        async ({ seed, script }) => {
          const { createLab } = await import(new URL("rollout-lab.js", location.href).href);
          return (await createLab({ seed })).run(script);
        },
        { seed, script },
      );
      expect(inBrowser, name).toEqual({ output, status: 0 });
    }
  });
}

test("importing mounts nothing; labs are independent, leave the host alone and stop when removed", async ({
  lab,
  page,
}) => {
  await page.goto("blank.html?empty");
  await page.evaluate(() => import(new URL("rollout-lab.js", location.href).href).then(() => {}));
  expect(await page.locator("body").innerHTML()).toBe("");
  expect(
    await page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map((entry) => entry.name)
        .join(),
    ),
  ).not.toContain("wasm");

  await page.evaluate(() => {
    document.body.innerHTML = '<rollout-lab speed="60"></rollout-lab><rollout-lab speed="60"></rollout-lab>';
  });
  const [first, second] = await page.locator("rollout-lab").all();
  await expect(lab.pods()).toHaveCount(8);
  await first.getByRole("button", { name: "Ship v2" }).click();
  await expect(first.locator('[data-image="demo:v2"]')).toHaveCount(4);
  await expect(second.locator('[data-image="demo:v1"]')).toHaveCount(4);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);

  const removed = await first.elementHandle();
  await removed?.evaluate((element) => element.remove());
  expect(await removed?.evaluate((element) => element.shadowRoot?.textContent)).toBe("");
  await lab.button("Scale up").click();
  await expect(lab.pods()).toHaveCount(5);
});

test("a browser without WebAssembly is told so", async ({ page }) => {
  await page.addInitScript("delete window.WebAssembly");
  await page.goto("./");
  await expect(page.getByRole("alert")).toContainText("it needs WebAssembly");
});
