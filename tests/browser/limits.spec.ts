// Goes past each limit of the page that docs/ states, in a browser with little memory. An engine that ran out would
// log a trap, which fails the test. tests/fuzz/limits does the same for the native command.
import { randomBytes } from "node:crypto";
import { deflateSync } from "node:zlib";
import config from "../../playwright.config";
import { block, call, deployment, test } from "./guest";
import { expect, type LabPage } from "./lab";
import { engineMemory, exposeEngineMemory } from "./memory";

const CAP_MIB = 512;
const PAGES_PER_MIB = 16;
const launch = config.use?.launchOptions;
const cap = `--js-flags=--wasm-max-mem-pages=${CAP_MIB * PAGES_PER_MIB} --max-old-space-size=${CAP_MIB}`;
test.use({ launchOptions: { ...launch, args: [...(launch?.args ?? []), cap] } });

const HUGE = Buffer.alloc(8 << 20, "#");
const ENDLESS = "while :; do sleep 0.001; done";
const alert = (lab: LabPage) => lab.page.getByRole("alert");
const sessionWith = (fields: object) => JSON.stringify({ version: 1, seed: "1", at: 0, end: 0, log: [], ...fields });
const linkTo = (content: string | Buffer) => `#session=1.${deflateSync(content).toString("base64url")}`;
const times = <Item>(count: number, make: (index: number) => Item) => Array.from({ length: count }, (_, n) => make(n));

async function pick(lab: LabPage, button: string, name: string, buffer: Buffer) {
  const [chooser] = await Promise.all([lab.page.waitForEvent("filechooser"), lab.button(button).click()]);
  await chooser.setFiles({ name, mimeType: "text/plain", buffer });
}

test("the cap holds, and createLab stops at 64 MiB of output within it", async ({ page }) => {
  await page.addInitScript(exposeEngineMemory);
  await page.goto("./blank.html");
  const end = await page.evaluate(`import("./rollout-lab.js").then(async ({ createLab }) =>
    (await createLab()).run("printf %9000000s >a; while :; do cat a; sleep 1; done").output.slice(-40))`);
  expect(end).toContain("stopped after 64 MiB of output");
  const spare = CAP_MIB * PAGES_PER_MIB - (await page.evaluate(engineMemory)) / 65536;
  await expect(page.evaluate(`memory.grow(${spare + 1})`)).rejects.toThrow("RangeError");
});

test("a link or an autosave past any limit is refused", async ({ lab, page }) => {
  const sessions = [
    sessionWith({ log: times(20_001, () => ({ at: 0, remove: "a" })) }),
    sessionWith({ drafts: times(201, (index) => ({ name: `${index}`, text: "" })) }),
    sessionWith({ end: 11 * 365 * 24 * 3600_000 }),
    sessionWith({ padding: " ".repeat(4 << 20) }),
  ];
  const links = [...sessions, Buffer.alloc(30 << 20), sessionWith({ padding: randomBytes(30_000).toString("hex") })];
  await lab.open("?paused");
  for (const link of links.map(linkTo)) {
    await page.evaluate((link) => location.assign(link), link);
    await expect(alert(lab)).toContainText("This link is too large");
    await alert(lab).getByRole("button").last().click();
    await expect(alert(lab)).toHaveCount(0);
  }
  await page.goto("./blank.html");
  await page.evaluate(
    (text) => localStorage.setItem("rollout-lab.session.own.1", `9${Date.now()}\n${text}`),
    sessions[3],
  );
  await page.evaluate(() => sessionStorage.clear());
  await lab.open();
  await expect(alert(lab)).toContainText("The saved session is too large");
});

test("a session that outgrows the autosave, and then the log, says so and works on", async ({ lab, page }) => {
  await lab.open("?paused");
  await lab.button("Scale up").click();
  const script = (index: number) => `: ${`${index}`.repeat(3 << 20)}`;
  await page.locator("rollout-lab").evaluate(
    async (element, scripts) => {
      for (const script of scripts) await (element as HTMLElement & { run(script: string): unknown }).run(script);
    },
    times(11, (index) => script(index % 10)),
  );
  await expect(alert(lab)).toContainText("too large to save in the browser");
  await lab.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("its start is forgotten");
});

test("the latest eight autosaves and eight futures are kept", async ({ lab, page }) => {
  await page.goto("./blank.html");
  await page.evaluate((text) => {
    for (let time = 1; time <= 20; time++) localStorage.setItem(`rollout-lab.session.own.${time}`, `${time}\n${text}`);
  }, sessionWith({}));
  await lab.open("?paused&empty");
  for (let future = 0; future < 10; future++) {
    await lab.run(`kubectl create configmap c${future}`);
    await lab.travel("Back");
  }
  await expect(page.getByLabel("Bring back a future").locator("option[value]:not([value=''])")).toHaveCount(8);
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(8);
});

test("a write that comes too late in a look at the past is refused, and panes end at three", async ({ lab }) => {
  await lab.open("?speed=60");
  await lab.button("Pause").click();
  await lab.run("kubectl create configmap a");
  await lab.travel("Back");
  await lab.run("for n in $(seq 60); do kubectl version --client; done; kubectl create configmap b");
  await lab.button("Play").click();
  await expect(lab.log()).toContainText("began as one that only reads");
  await lab.button("Split").click();
  await lab.button("Split").first().click();
  await expect(lab.button("Split")).toHaveCount(0);
});

test("the editor refuses a huge file, and bounds its tabs, findings and advice", async ({ lab, page }) => {
  const findings = page.locator(".findings li");
  await lab.open("?paused&empty");
  await pick(lab, "Open files", "huge.yaml", HUGE);
  await expect(alert(lab)).toContainText("limit of 4 MiB");

  const open = (name: string, documents: string[]) =>
    pick(lab, "Open files", name, Buffer.from(documents.join("---\n")));
  const role = (index: number) =>
    `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r${index}}}\n`;
  await open(
    "wrong.yaml",
    times(20_000, () => "a: b\n"),
  );
  await expect(findings).toHaveCount(50);
  await open("roles.yaml", times(300, role));
  await expect(findings).toHaveText([/not simulated/]);
  await open("more-roles.yaml", times(301, role));
  await expect(findings).toHaveCount(0);
  await open(
    "chart.yaml",
    times(1000, () => "a: {{ .b }}\n"),
  );
  await expect(findings).toHaveCount(12);

  await lab.run("for n in $(seq 3000); do echo >$n.txt; done");
  await expect(page.locator(".files .file")).toHaveCount(60);
});

test("a huge or endless lesson is refused, by URL and as a file", async ({ host, lab }) => {
  await host.open('<rollout-lab lesson="huge.md"></rollout-lab>', { "huge.md": HUGE });
  await expect(alert(lab)).toContainText("at most 256 KiB");
  await lab.open("?paused");
  for (const [name, text, refusal] of [
    ["large.md", HUGE, /large.md.*at most 256 KiB/],
    ["endless.md", Buffer.from(`# A\n\`\`\`sh setup\n${ENDLESS}\n\`\`\`\n## B\n`), /no end in sight/],
  ] as const) {
    await lab.button("Lessons").click();
    await pick(lab, "Open a file", name, text);
    await expect(alert(lab)).toContainText(refusal);
  }
});

test("an embed bounds its src, its set-up and a jump", async ({ host, lab }) => {
  await host.open('<rollout-lab src="huge.yaml"></rollout-lab>', { "huge.yaml": HUGE });
  await expect(alert(lab)).toContainText("huge.yaml is over the limit of 4 MiB");
  await host.open(`<rollout-lab setup="${ENDLESS}"></rollout-lab>`);
  await expect(alert(lab)).toContainText("no end in sight");
  const element = await host.open(`<rollout-lab paused>${block("sh", ENDLESS)}</rollout-lab>`);
  await call(element, (lab) => lab.seek(86_400));
  await expect(alert(lab)).toContainText("Too much happens");
});

test("Skip gives up on a cluster where only traffic moves", async ({ lab, page }) => {
  await lab.open("?paused");
  await lab.run("lab traffic service/web --rate 1000");
  await expect(async () => {
    const before = await page.getByRole("timer").innerText();
    await lab.travel("Skip ahead");
    expect(await page.getByRole("timer").innerText()).toBe(before);
  }).toPass({ intervals: [0] });
});

test("the stage draws a bounded part of a large cluster", async ({ host, page }) => {
  const job = `apiVersion: batch/v1
kind: Job
metadata: {name: a}
spec: {parallelism: 500, template: {spec: {restartPolicy: Never, containers: [{name: a, image: "demo:v1"}]}}}`;
  const scene = (setup: string, manifests: string[]) =>
    host.open(`<rollout-lab paused panels="stage">${block("yaml", manifests.join("\n---\n"), "data-setup")}
      ${block("sh", `${setup}; sleep 1`, "data-setup")}</rollout-lab>`);
  await scene(
    "lab node add 60",
    times(100, (index) => deployment(`d${index}`, "demo:v1", 0)),
  );
  await expect(page.getByText("60 more are not drawn")).toBeVisible();
  await page.getByRole("button", { name: "Node", exact: true }).click();
  await expect(page.locator("[data-node]")).toHaveCount(48);

  await scene("true", [job]);
  await expect(page.locator("[data-pod]")).toHaveCount(120);

  await scene("true", [deployment("a", "demo:v1", 21_000)]);
  const counted = async () => (await page.locator(".tally b").allInnerTexts()).reduce((sum, count) => sum + +count, 0);
  await expect.poll(counted).toBe(21_000);
});
