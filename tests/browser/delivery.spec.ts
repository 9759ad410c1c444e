// The ways in which the lab reaches people: the manual's recipes, the npm package and the offline file.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { fromManual, readyPods } from "./guest";
import { test as base, expect, type LabPage } from "./lab";
import { serveSite } from "./server";

/** A folder outside the checkout. */
const test = base.extend<{ folder: string }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "rollout-lab-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
});

function write(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Site generators write inline scripts, so these sites have no policy. */
async function visit(lab: LabPage, folder: string, path: string, drive: () => Promise<void>) {
  const server = await serveSite(folder, "");
  lab.sites.push(server.url);
  await lab.page.goto(server.url + path);
  await drive();
  server.close();
}

async function driveChapter(lab: LabPage, switchToDark: (page: Page) => Promise<void>) {
  const { page } = lab;
  await expect(readyPods(page)).toHaveCount(3);
  await lab.button("Run").click();
  await expect(lab.pods()).toHaveCount(5);
  // Both generators have shortcuts among these keys.
  await lab.prompt().pressSequentially("echo spins/f.");
  await lab.prompt().press("ArrowLeft");
  await lab.prompt().press("Enter");
  await expect(lab.log()).toContainText(/spins\/f\.\s*spins\/f\./);
  await expect(page.locator(".timeline")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.evaluate(() => scrollTo(0, 0));
  await switchToDark(page);
  await expect(page.locator(".timeline")).toHaveCSS("background-color", "rgb(22, 27, 36)");
}

test("the recipes for plain HTML and for an iframe", async ({ lab, page, folder }) => {
  const head = '<!doctype html><link rel="icon" href="lab/icon.svg">';
  write(folder, { "index.html": head + fromManual("<pre>") + fromManual("<iframe") });
  cpSync("dist", join(folder, "lab"), { recursive: true });
  await visit(lab, folder, "", async () => {
    await expect(readyPods(page)).toHaveCount(3);
    await lab.write((await page.locator("rollout-lab > pre").textContent())?.replace("demo:v1", "demo:v2") ?? "");
    await lab.button("Apply").click();
    await expect(lab.pods('[data-image="demo:v2"]').first()).toBeVisible();
    await page.locator("iframe").scrollIntoViewIfNeeded();
    await page.frameLocator("iframe").getByRole("button", { name: "Scale up" }).click();
    await expect(page.frameLocator("iframe").locator("[data-pod]")).toHaveCount(5);
    await expect(page.frameLocator("iframe").getByRole("log")).toHaveCount(0);
    expect(await page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);
  });
});

test("the recipe for mdBook", async ({ lab, folder }) => {
  write(folder, {
    "theme/head.hbs": fromManual("path_to_root"),
    "src/SUMMARY.md": "- [First](first.md)\n- [Scaling](part/scaling.md)\n",
    "src/part/scaling.md": fromManual("# Scaling"),
  });
  cpSync("dist", join(folder, "src/lab"), { recursive: true });
  execFileSync("mdbook", ["build"], { cwd: folder, stdio: "pipe" });
  await visit(lab, join(folder, "book"), "part/scaling.html", () =>
    driveChapter(lab, async (page) => {
      await page.getByTitle("Change theme").click();
      await page.getByRole("menuitem", { name: "Navy" }).click();
    }),
  );
});

test("the recipe for MkDocs Material", async ({ lab, folder }) => {
  write(folder, {
    "mkdocs.yml": fromManual("site_name"),
    "docs/scaling.md": fromManual("# Scaling"),
    "docs/lab.css": fromManual(":not(:defined)"),
  });
  cpSync("dist", join(folder, "docs/lab"), { recursive: true });
  execFileSync("mkdocs", ["build", "--strict"], { cwd: folder, stdio: "pipe" });
  await visit(lab, join(folder, "site"), "scaling/index.html", () =>
    driveChapter(lab, (page) => page.getByTitle("Dark mode").click()),
  );
});

test("the npm package serves the playground and has types", async ({ lab, page, folder }) => {
  // Its scripts would build dist/ again.
  const packed = execFileSync("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder]);
  write(folder, {
    "package.json": '{"type": "module"}',
    "use.ts": `import type {} from "rollout-lab";
      const lab = document.querySelector("rollout-lab");
      lab?.addEventListener("command", (event) => event.detail.command.trim());
      lab?.addEventListener("click", (event) => event.clientX);
      (await lab?.run("ls"))?.output.trim();
      // @ts-expect-error
      lab?.seek("soon");`,
  });
  const inFolder = { cwd: folder, encoding: "utf8", stdio: "pipe" } as const;
  execFileSync("npm", ["install", "--offline", "--no-audit", `./${packed}`.trim()], inFolder);
  execFileSync(resolve("node_modules/.bin/tsc"), ["--strict", "--noEmit", "--module", "nodenext", "use.ts"], inFolder);

  const command = join(folder, "node_modules/.bin/rollout-lab");
  expect(() => execFileSync(command, ["--port", "many"], inFolder)).toThrow("--port takes a number");
  const server = spawn(command, ["--port", "0"], { cwd: folder });
  try {
    const url = `${await once(server.stdout, "data")}`.match(/http\S+/)?.[0] ?? "";
    lab.sites.push(url);
    await page.goto(`${url}?speed=30`);
    await lab.button("Ship v2").click();
    await expect(lab.pods('[data-image="demo:v2"][data-ready="true"]')).toHaveCount(4);
    expect((await fetch(`${url}..%2fpackage.json`)).status).toBe(404);
    expect(() => execFileSync(command, ["--port", new URL(url).port], inFolder)).toThrow("address already in use");
  } finally {
    server.kill();
  }
});

test("the offline file works alone over file://, with editor, docs, lessons and languages", async ({
  lab,
  page,
  context,
  folder,
}) => {
  const file = join(folder, "lab copy.html");
  cpSync("dist/rollout-lab-offline.html", file);
  await context.setOffline(true);
  lab.sites.push(pathToFileURL(file).href, "data:");
  await page.goto(`${pathToFileURL(file)}?speed=30`);
  await expect(lab.editor).toContainText("demo:v1");
  await lab.button("Ship v2").click();
  await expect(lab.pods('[data-image="demo:v2"][data-ready="true"]')).toHaveCount(4);
  await lab.run("kubectl explain deployment.spec.replicas");
  await expect(lab.log()).toContainText("Number of desired pods");

  const [name] = readFileSync("dist/lessons/index.txt", "utf8").split("\n");
  const title = readFileSync(`dist/lessons/ko/${name}.md`, "utf8").match(/^# (.*)/m)?.[1];
  await page.goto(`${pathToFileURL(file)}?lang=ko&lesson=${name}`);
  await expect(page.locator(".lesson")).toContainText(`${title}`);
  await expect(page.getByRole("textbox", { name: "명령" })).toBeVisible();
});
