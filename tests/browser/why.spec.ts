import { expect, test } from "./lab";

test("a stuck rollout pins its cause, which lights up the pod and the line to change", async ({ lab, page }) => {
  await lab.open("?paused");
  await lab.button("Bad image").click();
  await lab.skipUntil(page.locator(".remedy"));
  const pinned = page.locator(".waits .callout");
  await expect(pinned).toContainText(/floor of 3.*cannot pull demo:not-found.*containers\[0\]\.image/);
  await pinned.hover();
  await expect(lab.pods("[data-lit]")).toHaveAttribute("data-image", "demo:not-found");
  await expect(page.locator(".cm-line.lit")).toHaveText(/image: demo:not-found/);
  await page.locator("h1").hover();
  await expect(page.locator("[data-lit], .cm-line.lit")).toHaveCount(0);
});

test("a remedy that is a command is a button", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.button("Pause rollout").click();
  await lab.button("Ship v2").click();
  await lab.button("kubectl rollout resume deployment/web").click();
  await expect(lab.log()).toContainText("deployment.apps/web resumed");
  await expect(lab.pods('[data-image="demo:v2"][data-ready="true"]')).toHaveCount(4);
  await expect(page.locator(".waits .callout")).toHaveCount(0);
});

test("a remedy's button can pipe a manifest to kubectl", async ({ lab, page }) => {
  await lab.open("?empty&speed=10");
  await lab.write(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {
  storageClassName: nfs-client, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {
  containers: [{name: db, image: redis}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}`);
  await lab.button("Apply").click();
  await expect(page.locator(".cause")).toContainText("nfs-client, which does not exist");
  await page.locator(".remedy button").click();
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(1);
});

test("a Service that selects nothing is pinned with its selector", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.run("kubectl set selector service web app=wbe");
  await page.locator(".waits .callout", { hasText: "no pod has the labels app=wbe" }).focus();
  await expect(page.locator(".cm-line.lit")).toHaveText(/selector: {app: web}/);
});

test("the feed folds routine steps away, and the arrow keys light up what each entry concerns", async ({
  lab,
  page,
}) => {
  await lab.open("?paused");
  const [growth, step] = [page.locator(".stories li", { hasText: "grows 0 → 4" }), page.getByText("goes to").first()];
  await expect(growth).toContainText("Deployment controller");
  await expect(step).toBeHidden();
  await growth.locator(".told").first().focus();
  await expect(lab.pods("[data-lit]")).toHaveCount(4);
  await expect(page.locator(".cm-line.lit")).toHaveText(/replicas: 4/);

  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(step).toBeVisible();
  await page.keyboard.press("ArrowDown");
  const name = (await page.locator(".told:focus").innerText()).match(/(\w+) is created/)?.[1];
  await expect(lab.pods("[data-lit]")).toHaveAttribute("data-pod", new RegExp(`-${name}$`));
});

test("a remedy says so when GitOps would undo it", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.button("Bad image").click();
  await expect(page.locator(".remedy")).toContainText("image");
  await expect(page.locator(".waits")).not.toContainText("GitOps");
  await lab.run("lab gitops on web.yaml");
  await expect(page.locator(".waits")).toContainText("GitOps applies web.yaml every 15 s, so change deployment/web");
});
