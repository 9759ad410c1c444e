import { expect, test } from "./lab";

test("grouped by node, a drain moves pods and the bars follow their requests", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.run("kubectl set resources deployment/web --requests=cpu=900m && kubectl rollout status deployment/web");
  await expect(lab.log()).toContainText("successfully rolled out");
  await lab.button("Node").click();
  const node = (name: string) => page.locator(`[data-node="${name}"]`);
  await expect(page.locator("[data-node] [data-pod]")).toHaveCount(4);

  await node("node-1").getByRole("button", { name: "Drain" }).click();
  await expect(lab.log()).toContainText("node/node-1 drained");
  await expect(node("node-1")).toContainText("Cordoned");
  await expect(node("node-1").locator("[data-pod]")).toHaveCount(0);
  await expect(node("node-2")).toContainText("1800m / 2");

  await lab.run("kubectl scale deployment web --replicas=5");
  await expect(page.locator(".queue [data-pod]")).toHaveCount(1);
  await lab.button("Add node").click();
  await expect(node("node-4").locator('[data-pod][data-ready="true"]')).toHaveCount(1);

  await node("node-4").getByRole("button", { name: "Disconnect" }).click();
  await expect(node("node-4")).toContainText(/evict \d+s/);
  await expect(node("node-4").locator('[data-pod][data-ready="false"]')).toHaveCount(1);
  await node("node-4").getByRole("button", { name: "Reconnect" }).click();
  await expect(node("node-4").locator('[data-pod][data-ready="true"]')).toHaveCount(1);
});

test("a workload shows its autoscaler and its budget", async ({ lab, page }) => {
  await lab.open("?speed=30");
  await lab.run("kubectl autoscale deployment web --min=4 --max=6 --cpu=100m");
  await lab.run("kubectl create pdb web --selector=app=web --min-available=3; lab traffic service/web --rate 90");
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(6);
  await expect(page.locator(".policy")).toContainText(["4 to 6 pods · cpu", "needs 3 · 3 may be evicted"]);
});
