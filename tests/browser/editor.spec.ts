import { readFileSync } from "node:fs";
import { expect, test } from "./lab";

const example = readFileSync("static/example.yaml", "utf8");

test.beforeEach(({ lab }) => lab.open("?speed=10"));

test("drafts and tabs survive a reload and a reset", async ({ lab }) => {
  await lab.write(example.replace("replicas: 4", "replicas: 7"));
  await lab.button("New file").click();
  await lab.write("# 메모");
  await lab.open();
  await lab.button("Reset").click();
  await expect(lab.editor).toHaveText("# 메모");
  await lab.button("web.yaml").click();
  await expect(lab.editor).toContainText("replicas: 7");
});

test("a misspelt field is marked on its key, explained, and fixed in one click", async ({ lab, page }) => {
  await lab.write(`# 🙂 한글\n${example.replace("replicas", "replcias")}`);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("replcias");
  await expect(page.locator(".findings .error")).toContainText("line 7");
  await expect(page.locator(".findings .error")).toContainText('unknown field "spec.replcias"');
  await lab.button("Change to replicas").click();
  await expect(lab.editor).toContainText("replicas: 4");
  await expect(page.locator(".findings li")).toHaveCount(0);
});

test("advice is not dressed as an error", async ({ lab, page }) => {
  await lab.write(example.replace("demo:v1", "demo:latest"));
  await expect(page.locator(".findings .info")).toContainText("latest");
  await expect(page.locator(".findings .error, .cm-lintRange-error")).toHaveCount(0);
});

test("the schema completes fields and documents them", async ({ lab, page }) => {
  await lab.write("apiVersion: apps/v1\nkind: Deployment\nspec:\n  ");
  await page.keyboard.type("minRe");
  await page.getByRole("option", { name: "minReadySeconds" }).click();
  await expect(lab.editor).toContainText("minReadySeconds:");
  await expect(async () => {
    await page.mouse.move(0, 0);
    await lab.editor.getByText("minReadySeconds").hover();
    await expect(page.locator(".documentation")).toContainText("Minimum number of seconds", { timeout: 3000 });
  }).toPass();
});

test("a fragment merges into the manifest, from its own tab or from a paste", async ({ lab, page, context }) => {
  await lab.button("New file").click();
  await lab.write("spec:\n  minReadySeconds: 9\n");
  await lab.button("Merge into web.yaml").click();
  await expect(lab.button("manifest.yaml")).toHaveCount(0);

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("livenessProbe:\n  tcpSocket:\n    port: 8080\n"));
  await lab.editor.press("ControlOrMeta+End");
  await lab.editor.press("ControlOrMeta+v");
  await lab.button("Merge it in").click();
  await lab.button("Apply").click();
  await lab.run("kubectl get deploy web -o jsonpath='{.spec.minReadySeconds} and {..livenessProbe.tcpSocket.port}'");
  await expect(lab.log()).toContainText("9 and 8080");
});

test("Diff shows the change and says whether it starts a rollout", async ({ lab, page }) => {
  for (const [old, changed, verdict] of [
    ["replicas: 4", "replicas: 5", "Apply starts no rollout."],
    ["demo:v1", "demo:v2", "Apply starts a rollout of web."],
  ]) {
    await lab.write(example.replace(old, changed));
    await lab.button("Diff").click();
    await expect(page.locator(".diff ins").last()).toContainText(changed);
    await expect(page.locator(".verdict")).toHaveText(verdict);
    await lab.button("Diff").click();
  }
  await expect(lab.log()).toContainText("kubectl diff -f web.yaml");
});

test("tabs are files: renamed, edited by commands, downloaded, closed and reopened", async ({ lab, page }) => {
  await lab.button("web.yaml").click();
  await page.getByLabel("File name").fill("my app.yaml");
  await page.keyboard.press("Enter");
  await lab.run("sed -i s/v1$/v7/ 'my app.yaml'");
  await expect(lab.editor).toContainText("demo:v7");
  const [download] = await Promise.all([page.waitForEvent("download"), lab.button("Download this file").click()]);
  expect(download.suggestedFilename()).toBe("my app.yaml");
  expect(readFileSync(await download.path(), "utf8")).toContain("demo:v7");
  await lab.button("Close my app.yaml").click();
  await lab.run("cat 'my app.yaml'");
  await expect(lab.log()).toContainText("No such file");
  await lab.button("Reopen").click();
  await expect(lab.editor).toContainText("demo:v7");
});

test("files open by picker and by drop, in any encoding, up to the limit", async ({ lab, page }) => {
  const pick = async (name: string, buffer: Buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), lab.button("Open files").click()]);
    await chooser.setFiles({ name, mimeType: "text/yaml", buffer });
  };
  await pick(
    "windows.yaml",
    Buffer.from(`\ufeff${example.replaceAll("web", "api").replaceAll("\n", "\r\n")}`, "utf16le"),
  );
  await expect(lab.editor).toContainText("name: api");
  await lab.button("Apply").click();
  await expect(lab.log()).toContainText("deployment.apps/api created");

  await pick("huge.yaml", Buffer.alloc(5 << 20, "#"));
  await expect(page.getByRole("alert")).toContainText("huge.yaml is over Rollout Lab's limit of 4 MiB");

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["# dropped"], "web.yaml"));
    return transfer;
  });
  await lab.editor.dispatchEvent("drop", { dataTransfer });
  await expect(lab.button("web-2.yaml")).toBeVisible();
  await expect(lab.editor).toHaveText("# dropped");
});

test("kubectl edit opens a tab, and Apply finishes it", async ({ lab, page }) => {
  await lab.run("kubectl edit deployment web");
  const tab = page.getByRole("button", { name: /^kubectl-edit/ });
  await expect(tab).toHaveAttribute("aria-pressed", "true");
  await lab.editor
    .getByText(/^\s*replicas: 4$/)
    .first()
    .click();
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("2");
  await lab.button("Apply").click();
  await expect(lab.log()).toContainText("deployment.apps/web edited");
  await expect(tab).toHaveCount(0);
  await expect(lab.pods()).toHaveCount(2);
});

test("a kind that is only stored, and what is assumed of a pod, are shown", async ({ lab, page }) => {
  await lab.write(
    "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: wall}\nspec: {podSelector: {}}",
  );
  await lab.button("Apply").click();
  await expect(page.locator(".stored")).toContainText("wall");
  await lab.run("kubectl run mystery --image=acme/shop:3");
  await expect(lab.pods('[data-pod="mystery"]')).toContainText("assumed");
  await lab.pods('[data-pod="mystery"]').click();
  await expect(page.locator(".assumption").first()).toContainText("healthy");
});

test("keys that come faster than the page draws all land, in order", async ({ lab, page }) => {
  await lab.write("# ");
  await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: 6 });
  const line = "the quick brown fox jumps over the lazy dog";
  await Promise.all([...line].map((key) => page.keyboard.down(key)));
  await lab.run("cat web.yaml");
  await expect(lab.log()).toContainText(`# ${line}`);
  await expect(page.locator(".cm-line.changed")).toHaveCount(0);
});

test("the editor can be made wider, for a manifest with long lines", async ({ lab, page }) => {
  const width = async () => (await page.getByRole("region", { name: "Editor" }).boundingBox())?.width ?? 0;
  await lab.open("?paused");
  const before = await width();
  await lab.button("Wider").click();
  await expect.poll(width).toBeGreaterThan(before * 1.5);
  await lab.button("Narrower").click();
  await expect.poll(width).toBe(before);
});

test("a manifest from production runs once it has stand-ins for what it leans on", async ({ lab, page }) => {
  await lab.open("?empty&speed=10");
  await lab.write(`apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: api, namespace: shop}
---
apiVersion: v1
kind: Pod
metadata: {name: api, namespace: shop}
spec:
  serviceAccountName: api
  containers:
  - {name: api, image: "registry.example.com/api:1", envFrom: [{configMapRef: {name: flags}}],
     env: [{name: URL, valueFrom: {secretKeyRef: {name: db, key: url}}}]}`);
  await expect(page.locator(".findings")).toContainText(
    "Namespace shop, ServiceAccount api, Secret db, ConfigMap flags",
  );
  await lab.button("Add stand-ins").click();
  await expect(lab.button("Add stand-ins")).toHaveCount(0);
  await lab.button("Apply").click();
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(1);
});
