import { expect, test } from "./lab";

test.beforeEach(({ lab }) => lab.open("?speed=10"));

test("arrow keys walk the history, which holds what buttons ran", async ({ lab }) => {
  await lab.button("History").click();
  await lab.run("echo one");
  await lab.prompt().fill("half typed");
  for (const [key, line] of [
    ["ArrowUp", "echo one"],
    ["ArrowUp", "kubectl rollout history deployment/web"],
    ["ArrowDown", "echo one"],
    ["ArrowDown", "half typed"],
  ]) {
    await lab.prompt().press(key);
    await expect(lab.prompt()).toHaveValue(line);
  }
});

test("Tab completes verbs, kinds and live names", async ({ lab, page }) => {
  await lab.prompt().fill("kubectl desc");
  await lab.prompt().press("Tab");
  await expect(lab.prompt()).toHaveValue("kubectl describe ");
  await lab.prompt().pressSequentially("pod w");
  await lab.prompt().press("Tab");
  await expect(lab.prompt()).toHaveValue(/^kubectl describe pod web-\w+-/);
  const name = await lab.pods().first().getAttribute("data-pod");
  await page.locator(".offers").getByText(`${name}`).click();
  await expect(lab.prompt()).toHaveValue(`kubectl describe pod ${name} `);
});

test("a pasted script runs whole, and an open here-document asks for more", async ({ lab, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("for n in 1 2; do\n  echo pasted-$n\ndone\n"));
  await lab.prompt().press("ControlOrMeta+v");
  await lab.prompt().press("Enter");
  await expect(lab.log()).toContainText("pasted-1\npasted-2");
  await page.keyboard.type("cat > note.txt <<EOF\nkept\nEOF\n");
  await lab.button("note.txt").click();
  await expect(lab.editor).toHaveText("kept");
});

test("buttons work while a command blocks, and Ctrl+C ends it", async ({ lab }) => {
  await lab.run("kubectl get pods --watch");
  await lab.button("Scale up").click();
  await expect(lab.log()).toContainText("deployment.apps/web scaled");
  await expect(lab.log()).toContainText("ContainerCreating");
  await lab.prompt().press("Control+c");
  await lab.run("echo status $?");
  await expect(lab.log()).toContainText("status 130");
});

test("a watch streams in one pane while commands run in another", async ({ lab }) => {
  await lab.run("kubectl get pods --watch");
  await lab.button("Split").click();
  await expect(lab.prompt(1)).toBeFocused();
  await lab.run("kubectl rollout restart deployment web && kubectl rollout status deployment web", 1);
  await expect(lab.log(1)).toContainText("successfully rolled out");
  await expect(lab.log(0)).toContainText("Terminating");
  await expect(lab.log(0)).not.toContainText("rolled out");
});

test("an interactive shell in a pod reads typed lines until Ctrl+D", async ({ lab }) => {
  await lab.run("kubectl run -it --rm client --image=busybox -- sh");
  await lab.run("wget -qO- web");
  await expect(lab.log()).toContainText("demo v1");
  await lab.prompt().press("Control+d");
  await expect(lab.log()).toContainText('pod "client" deleted');
});

test("a tutorial's placeholder offers the live names", async ({ lab, page }) => {
  await lab.run("kubectl logs <POD_NAME> --tail=1");
  await expect(page.locator(".offers button")).toHaveCount(4);
  await page.locator(".offers button").first().click();
  await page.keyboard.press("Enter");
  await expect(lab.log()).toContainText("listening on :8080");
});

test("a missing file offers the open tab", async ({ lab, page }) => {
  await lab.run("kubectl apply -f deployment.yaml");
  await expect(lab.log()).toContainText('the path "deployment.yaml" does not exist');
  await lab.button("Use the open tab, web.yaml").click();
  await page.keyboard.press("Enter");
  await expect(lab.log()).toContainText("service/web unchanged");
});

test("the prompt stays in view after long output and after a resize", async ({ lab, page }) => {
  await lab.run("seq 200");
  await expect(lab.log()).toContainText("199");
  await expect(lab.prompt()).toBeInViewport();
  await page.setViewportSize({ width: 1280, height: 720 });
  await expect(lab.prompt()).toBeInViewport();
});
