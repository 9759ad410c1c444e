import { expect, test } from "./lab";

const STATEFUL_SET = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "demo:v1"}]}}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
`;

test("a StatefulSet's pods show their claims, and a claim outlives its pod", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.run("kubectl delete deployment web");
  await lab.write(STATEFUL_SET);
  await lab.button("Apply").click();
  await expect(lab.pods('[data-pod="db-1"][data-ready="true"]')).toContainText("2Gi");
  await lab.button("Scale down").click();
  await expect(lab.pods()).toHaveCount(1);
  await page.getByRole("button", { name: "data-db-1 2Gi" }).click();
  await expect(page.locator(".inspector")).toContainText(/Used By: +<none>/);
});

test("a CronJob can be suspended and run by hand", async ({ lab }) => {
  await lab.open("?speed=10");
  await lab.run("kubectl create cronjob report --image=busybox --schedule=@daily -- date");
  await lab.button("Suspend").click();
  await expect(lab.button("Resume")).toBeVisible();
  await lab.button("Run now").click();
  await expect(lab.pods('[data-pod^="report-manual-"]')).toContainText("Completed");
});
