import { expect, type LabPage, test } from "./lab";

/** Deployments and Services named after their versions, with two ready pods each. */
async function openTwoVersions(lab: LabPage) {
  await lab.open("?empty&speed=10");
  await lab.run("for v in v1 v2; do kubectl create deployment $v --image=demo:$v --replicas=2; done");
  await lab.run("kubectl expose deployment v1 --port=80 --target-port=8080");
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(4);
}

async function applyRoute(lab: LabPage, rules: string) {
  const head = "apiVersion: gateway.networking.k8s.io/v1, metadata: {name: shop}";
  await lab.write(`{${head}, kind: Gateway, spec: {gatewayClassName: any, listeners: [{name: a, protocol: HTTP, port: 80}]}}
---
{${head}, kind: HTTPRoute, spec: {parentRefs: [{name: shop}], hostnames: [shop.example], rules: [${rules}]}}`);
  await lab.button("Apply").click();
}

const share = (lab: LabPage, card: string, image: string) =>
  lab.page.locator(`${card} .version`, { hasText: image }).locator(".portion");

test("blue and green stay side by side in two colours while a selector moves the wires", async ({ lab, page }) => {
  await openTwoVersions(lab);
  await lab.button("Traffic to service/v1").click();
  await expect(page.locator(".wires .hue-0")).toHaveCount(2);
  await expect(page.locator(".version")).toContainText("demo:v1");
  await lab.run("kubectl set selector service v1 app=v2");
  await expect(page.locator(".wires .hue-1")).toHaveCount(2);
  await expect(page.locator(".preview")).toContainText("demo v2");
  await expect(page.locator(".version.hue-1")).toContainText("demo:v2");
  await expect(page.locator(".section")).toHaveCount(1);
  await expect(page.locator(".failed b")).toHaveText("0");
});

test("a canary's share follows its replicas", async ({ lab, page }) => {
  await openTwoVersions(lab);
  await lab.run("kubectl scale deployment v1 --replicas=8; sleep 3; kubectl label pods --all shop=yes");
  await lab.run("kubectl set selector service v1 shop=yes; sleep 3; lab traffic service/v1 --rate 50 --duration 9s");
  await expect(page.locator(".served b")).toHaveText("450");
  await expect(page.locator(".wires path")).toHaveCount(10);
  await expect(share(lab, "[data-service]", "demo:v2")).toHaveText(/^[123]?\d%$/);
});

test("a route shows its weights above its Services, and a rule's button sends what matches it", async ({
  lab,
  page,
}) => {
  await openTwoVersions(lab);
  const backend = (name: string, weight: number) => `{name: ${name}, port: 80, weight: ${weight}}`;
  const beta = `{matches: [{headers: [{name: X-Beta, value: a b}]}], backendRefs: [${backend("v2", 1)}]}`;
  await applyRoute(lab, `{backendRefs: [${backend("v1", 9)}, ${backend("v2", 1)}]}`);
  await expect(page.locator(".backend")).toHaveText(["v190%", "v210%not found"]);
  await lab.run("kubectl expose deployment v2 --port=80 --target-port=8080; sleep 2; echo exposed-$?");
  await expect(lab.log()).toContainText("exposed-0");
  await expect(page.locator(".wires .weighted")).toHaveCount(2);
  await lab.button("Traffic to httproute/shop").click();
  await expect(share(lab, "[data-route]", "demo:v1")).toHaveText(/^[89]\d%$/);

  await applyRoute(lab, `{backendRefs: [${backend("v1", 1)}]}, ${beta}`);
  await lab.button("Send traffic to shop.example/ X-Beta=a b").click();
  await expect(lab.log()).toContainText("--header 'X-Beta=a b' --share 30");
  await expect(share(lab, "[data-route]", "demo:v2")).toHaveText("30%");
  await lab.run("kubectl delete gateway shop");
  await expect(page.locator("[data-route]")).toContainText("No Gateway that it names exists");
});

test("pods of a tag that was pushed again show their builds", async ({ lab, page }) => {
  await lab.open("?empty&speed=10");
  await lab.run("kubectl create deployment a --image=demo:latest");
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(1);
  await expect(page.locator(".build")).toHaveCount(0);
  await lab.run("lab image push demo:latest; kubectl scale deployment a --replicas=2");
  await expect(page.locator(".build")).toHaveText(["build 1", "build 2"]);
});
