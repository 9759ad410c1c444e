import { block, call, deployment, readyPods, test } from "./guest";
import { expect } from "./lab";

test("code blocks run in order, after a set-up that stays unseen", async ({ host, lab, page }) => {
  const element = await host.open(`<rollout-lab speed="30" setup="kubectl create namespace quiet">
    ${block("yaml", deployment("hidden"), "data-setup hidden")}
    ${block("yaml", `# shop.yaml\n${deployment("shop")}`)}
    ${block("yaml", deployment("named"), 'data-file="later.yaml"')}
    ${block("console", "$ kubectl rollout status deploy/shop\noutput to drop\n$ cat <<EOF\n> two words\n> EOF\n$ ls; kubectl get ns quiet")}
    ${block("yaml", deployment("shop", "demo:v2"), 'data-file="shop.yaml"')}
    ${block("sh", "# It is applied only here.\nkubectl apply \\\n  -f ./later.yaml")}
  </rollout-lab>`);
  await expect(lab.log()).toContainText(
    /apply -f shop.yaml.*successfully rolled out.*two words.*quiet +Active.*shop configured.*named created/s,
  );
  await expect(lab.log()).not.toContainText(/hidden|setup|create namespace|to drop|unchanged/);
  await expect(readyPods(element).and(page.locator('[data-image="demo:v2"]'))).toHaveCount(2);
  await expect(lab.pods('[data-pod^="hidden"]')).toHaveCount(2);
  await expect(page.locator(".files .tab")).toHaveText(["shop.yaml", "later.yaml"]);
  await expect(page.locator("rollout-lab > pre").last()).toBeHidden();
});

test("src takes files as they are saved, and a new value starts the lab again", async ({ host, lab }) => {
  const files = {
    "a.yaml": Buffer.from(`\ufeff${deployment("first").replaceAll("\n", "\r\n")}`, "utf16le"),
    "b.sh": "\ufeffkubectl scale deploy/first \\\r\n --replicas=3\r\n",
    "c.yml": deployment("second", "demo:v1", 1),
  };
  const fallback = block("yaml", deployment("fallback"));
  const element = await host.open(`<rollout-lab src="a.yaml b.sh">${fallback}</rollout-lab>`, files);
  await expect(lab.pods()).toHaveCount(3);
  await call(element, (lab) => lab.setAttribute("src", "c.yml"));
  await expect(lab.pods()).toHaveAttribute("data-pod", /^second-/);
});

test("the blocks stay without JavaScript, without WebAssembly, or when src fails", async ({ host, page, browser }) => {
  await host.open(`<rollout-lab>${block("yaml", deployment("shop"))}</rollout-lab>`);
  const plain = await browser.newPage({ javaScriptEnabled: false });
  await plain.goto(page.url());
  await expect(plain.getByText("kind: Deployment")).toBeVisible();
  await plain.close();

  const other = await page.context().newPage();
  await other.goto(page.url());
  await call(other.locator("rollout-lab"), (lab) => lab.setAttribute("src", "missing.yaml"));
  await expect(other.getByRole("alert")).toContainText(/missing.yaml.*404/);
  await expect(other.getByText("kind: Deployment")).toBeVisible();

  await page.addInitScript("delete window.WebAssembly");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("it needs WebAssembly");
  await expect(page.getByText("kind: Deployment")).toBeVisible();
});

test("an author's mistakes are named", async ({ host, page }) => {
  const element = await host.open("<rollout-lab></rollout-lab>");
  const mistakes = [
    ['panels="stage edtor"', "no panel named edtor"],
    ['start="soon"', "start cannot be “soon”"],
    ['speed="3"', "speed cannot be “3”"],
    ['src="#session=1.AAAA"', "cut off or damaged"],
    ['setup="kubectl get pod nobody"', 'pods "nobody" not found'],
  ];
  for (const [attributes, message] of mistakes) {
    await element.evaluate((lab, html) => Object.assign(lab, { outerHTML: html }), `<rollout-lab ${attributes}>`);
    await expect(page.getByRole("alert")).toContainText(message);
  }
  await host.open(`<rollout-lab panels="stage">${block("sh", "kubectl scale deploy/gone --replicas=1")}</rollout-lab>`);
  await expect(page.getByRole("alert")).toContainText("error: no objects passed to scale");
});

test("a read-only lab can be played and inspected, but not changed", async ({ host, lab, page }) => {
  const element = await host.open(
    '<rollout-lab readonly paused panels="editor stage terminal controls"></rollout-lab>',
  );
  await expect(page.locator(".side, header, .charts")).toHaveCount(0);
  await lab.editor.pressSequentially("typed");
  await expect(lab.editor).not.toContainText("typed");
  await lab.pods().first().click();
  await expect(page.locator(".inspector pre")).toContainText("demo:v1");
  for (const name of ["Apply", "Ship v2", "Scale up", "Delete", "New file"])
    await expect(lab.button(name)).toBeHidden();
  await expect(lab.prompt()).toBeHidden();
  await lab.button("Close").click();
  await lab.button("Play").click();
  await call(element, (lab) => lab.run("kubectl scale deploy/web --replicas=5"));
  await expect(lab.pods()).toHaveCount(5);
});

test("start and seed choose the moment, and loop returns to it until the reader joins in", async ({
  host,
  lab,
  page,
}) => {
  const script = block(
    "sh",
    "kubectl create deploy a --image=demo:v1\nsleep 20\nkubectl set image deploy/a demo=demo:v2",
  );
  const element = await host.open(`<rollout-lab start="0:10" seed="9" speed="30" loop paused>${script}</rollout-lab>`);
  await expect(page.getByRole("timer")).toHaveText("0:10");
  await expect(readyPods(element)).toHaveCount(1);
  const headless = await page.evaluate(async () => {
    const lab = await (await import(document.scripts[0].src)).createLab({ seed: 9 });
    return lab.run("kubectl create deploy a --image=demo:v1; sleep 9; kubectl get pods -o name").output;
  });
  expect(headless).toContain(`pod/${(await lab.podNames())[0]}`);

  const commands = await element.evaluateHandle((lab) => {
    const heard: string[] = [];
    lab.addEventListener("command", (event) => heard.push((event as CustomEvent).detail.command));
    return heard;
  });
  await lab.button("Play").click();
  await expect.poll(async () => `${await commands.jsonValue()}`).toMatch(/set image.*create deploy.*set image/);
  await lab.run("true");
  await expect(page.getByRole("timer")).toHaveText(/^[2-9]:/);
});

test("the Embed button's snippets show the session in another site", async ({ host, lab, page }) => {
  await lab.open("?paused&seed=5");
  await lab.write(`# </code><b id="markup">&amp;\n${deployment("web-2")}`);
  await lab.button("Ship v2").click();
  await lab.button("Step").click();
  await lab.button("Step").click();
  const [pods, time] = [await lab.podNames(), await page.getByRole("timer").innerText()];
  const snippet = page.getByRole("textbox", { name: "Snippet" });
  await lab.button("Embed").click();
  const script = await snippet.inputValue();
  await lab.button("iframe").click();
  await page.getByRole("checkbox", { name: "Replay in a loop" }).check();
  await expect(snippet).toHaveValue(/^<iframe.*loop/);
  const iframe = await snippet.inputValue();

  await host.open(script);
  await expect(page.getByRole("timer")).toHaveText(time);
  expect(await lab.podNames()).toEqual(pods);
  await expect(page.locator("rollout-lab > pre")).toContainText('# </code><b id="markup">&amp;');

  await host.open(iframe.replace("?", "?speed=10&amp;"));
  const frame = page.frameLocator("iframe");
  await expect(frame.locator(`[data-pod="${pods[0]}"]`)).toBeVisible();
  const rewinds = await frame.locator("rollout-lab").evaluate((element) => {
    let latest = 0;
    return new Promise((resolve) => {
      element.addEventListener("timeupdate", (event) => {
        const { time } = (event as CustomEvent).detail;
        if (time < latest) resolve(time);
        latest = time;
      });
    });
  });
  expect(rewinds).toBe(0);
});
