import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./axe";
import { expect, type LabPage, test } from "./lab";

const OWN_LESSON = readFileSync("docs/lessons.md", "utf8").split("````")[1]?.replace("markdown\n", "") ?? "";

const lessonOf = (page: Page) => page.getByRole("region", { name: "Lesson" });
const press = (page: Page, name: string | RegExp) => lessonOf(page).getByRole("button", { name }).first().click();

async function choose(lab: LabPage, name: string) {
  await lab.button("Lessons").click();
  await lab.page.locator(`[data-lesson=${name}]`).click();
}

async function openFile(lab: LabPage, text: string) {
  await lab.button("Lessons").click();
  const [chooser] = await Promise.all([lab.page.waitForEvent("filechooser"), lab.button("Open a file").click()]);
  await chooser.setFiles({ name: "own.md", mimeType: "text/markdown", buffer: Buffer.from(text) });
}

test("a lesson is finished by clicks alone, and survives a reload half way", async ({ lab, page }) => {
  const lesson = lessonOf(page);
  const next = lesson.getByRole("button", { name: "Next step" });
  await lab.open("?speed=10");
  await choose(lab, "self-healing");
  await expect(lab.pods()).toHaveCount(1);
  await expect(page.getByText("This panel explains what happens, once you have made your prediction.")).toBeVisible();
  await expect(lesson.getByRole("button", { name: "Run" })).toHaveCount(0);
  await press(page, /starts it again/);
  await expect(next).toBeDisabled();
  await expect(lesson).not.toContainText("you predicted");
  await press(page, "Run");
  await expect(lesson).toContainText("Not as you predicted.");
  await expect(lab.pods()).toHaveCount(0);
  await next.click();
  await press(page, "Run");
  await next.click();

  await page.reload();
  await expect(lesson).toContainText("Step 3 of 5");
  await expect(lab.pods('[data-ready="true"]')).toHaveCount(3);
  await press(page, /A new pod appears/);
  await press(page, "Run");
  await expect(lesson).toContainText("As you predicted.");
  await next.click();
  await press(page, "Show a hint");
  await expect(lesson).toContainText("Deleted pods are replaced.");
  await press(page, "Show solution");
  await press(page, "Run");
  await next.click();
  await press(page, "More lessons");
  await expect(page.locator("[data-lesson=self-healing]")).toContainText("Finished");
  await expect(page.locator("[data-lesson]")).toHaveCount(26);
  await expectAccessible(page);
});

test("a challenge is solved by clicks alone, and keeps its score", async ({ lab, page }) => {
  await lab.open("?lesson=fix-stuck-rollout&speed=5");
  await expect(page.locator("[data-goal=false]")).toHaveCount(1);
  await press(page, "Show solution");
  await lab.button("Show Why").click();
  await expect(page.locator(".why")).toContainText("statuscode: 404");
  await expectAccessible(page);
  await press(page, "Apply");
  await expect(lessonOf(page).getByRole("img", { name: "3 of 3 stars" })).toBeVisible();
  await expect(lab.pods('[data-image="shop:v2"][data-ready="true"]')).toHaveCount(4);

  await press(page, "Try again");
  await expect(page.locator("[data-goal=false]")).toHaveCount(1);
  const start = await page.getByRole("timer").textContent();
  await page.getByRole("slider", { name: "Moment" }).press("Home");
  await expect(page.getByRole("timer")).toHaveText(start ?? "");
  await lab.button("Lessons").click();
  await expect(
    page.locator("[data-lesson=fix-stuck-rollout]").getByRole("img", { name: "3 of 3 stars" }),
  ).toBeVisible();
});

test("a teacher's file opens, any way to the goal counts, and the user's own work comes back", async ({
  lab,
  page,
}) => {
  await lab.open("?speed=10");
  await lab.write("mine: unapplied");
  await lab.run("kubectl run mine --image=nginx");
  await openFile(lab, `\ufeff${OWN_LESSON.replaceAll("\n", "\r\n")}`);
  await press(page, "No");
  await lab.run("echo kubectl scale deployment/web --replicas=4");
  await expect(page.locator("[data-goal=false]")).toHaveCount(1);
  await lab.run(`kubectl patch deploy web -p '{"spec":{"replicas":4}}'`);
  await expect(lessonOf(page)).toContainText("Lesson finished");

  await lab.button("Close the lesson").click();
  for (const _ of ["closed", "reloaded"]) {
    await expect(lab.editor).toHaveText("mine: unapplied");
    await expect(page.locator("[data-pod=mine]")).toBeVisible();
    await page.reload();
  }
});

test("a lesson from a URL stays text, and a broken one names its line", async ({ lab, page }) => {
  const markup = "<img src=x onerror=alert(1)> <script>alert(1)</script>";
  const body = `# ${markup}\n\n${markup}\n\n## S\n[a](javascript:alert(1)) ![b](b.png)\n\n\`\`\`sh goal ${markup}\nfalse\n\`\`\``;
  await page.route("**/class/one.md", (route) => route.fulfill({ body }));
  await page.route("**/class/large.md", (route) => route.fulfill({ body: body.repeat(20_000) }));
  await lab.open("?lesson=class/one.md");
  await expect(lessonOf(page).getByText(markup)).toHaveCount(3);
  await expect(lessonOf(page).locator("img, script, a")).toHaveCount(0);

  await openFile(lab, OWN_LESSON.replace("sh setup", "sh set-up"));
  await expect(page.getByRole("alert")).toContainText("own.md cannot be opened: line 8: sh takes setup");
  await expect(lessonOf(page).getByText(markup)).toHaveCount(3);
  await lab.open("?lesson=class/large.md");
  await expect(page.getByRole("alert")).toContainText("at most 256 KiB");
});

test("a lesson follows the language and keeps its place", async ({ lab, page }) => {
  await page.goto("./?lesson=self-healing");
  await press(page, /gone for good/);
  await page.getByRole("combobox", { name: "Language" }).selectOption("ko");
  await expect(page.locator(".lesson h2")).toContainText("파드");
  await lab.button("실행").click();
  await expect(page.locator(".explanation")).toContainText("예측한 대로입니다.");
});

test("an embedded lesson touches neither the address nor the storage", async ({ page }) => {
  await page.goto("./blank.html");
  await page.evaluate(async () => {
    document.body.innerHTML = '<rollout-lab lesson="self-healing" panels="stage" speed="10"></rollout-lab>';
    await import(new URL("rollout-lab.js", location.href).href);
  });
  await press(page, /gone for good/);
  await press(page, "Run");
  await press(page, "Next step");
  await expect(lessonOf(page)).toContainText("Step 2 of 5");
  expect(await page.evaluate(() => [location.search, localStorage.length, sessionStorage.length])).toEqual(["", 0, 0]);
});

test("what is wrong with a lesson is said in the lab's language", async ({ page }) => {
  await page.route("**/broken.md", (route) => route.fulfill({ body: OWN_LESSON.replace("sh setup", "sh set-up") }));
  await page.goto("./?lesson=broken.md&lang=ko");
  await expect(page.getByRole("alert")).toContainText('8번째 줄: sh 뒤에는 "set-up" 대신');
});

test("the lessons' styles leave the Embed dialog as it was", async ({ lab, page }) => {
  await lab.open("?paused");
  await lab.button("Lessons").click();
  await expect(page.locator("[data-lesson=self-healing]")).toContainText("Start here");
  await page.keyboard.press("Escape");
  await lab.button("Embed").click();
  const top = async (name: string) => (await page.getByRole("checkbox", { name }).boundingBox())?.y;
  expect(await top("Stage")).toBe(await top("Editor"));
});

test("on a phone, Run leads to the stage, and Next step back to the text", async ({ lab, page }) => {
  await page.setViewportSize({ width: 390, height: 700 });
  await page.goto("./?lesson=readiness&speed=10");
  await press(page, "Run");
  await expect(page.locator("[data-endpoint]")).toHaveCount(3);
  await expect(lab.pods().first()).toBeInViewport({ ratio: 1 });
  await press(page, "Next step");
  await expect(page.getByRole("heading", { name: "A slow starter" })).toBeInViewport({ ratio: 1 });
});

test.describe("on a projector", () => {
  test.use({ viewport: { width: 1280, height: 720 } });

  test("a clicker goes through a lesson and back", async ({ lab, page }) => {
    const lesson = lessonOf(page);
    const click = (key: string, until: () => Promise<boolean>) =>
      expect(async () => {
        await page.keyboard.press(key);
        expect(await until()).toBe(true);
      }).toPass({ intervals: [50] });
    await page.goto("./?lesson=self-healing&present&paused");
    await expect(page.locator("rollout-lab[presenting] .lesson")).toBeVisible();
    expect(await lesson.evaluate((panel) => Number.parseFloat(getComputedStyle(panel).fontSize))).toBeGreaterThan(19);
    await expect(lab.editor).toHaveCount(0);
    await page.keyboard.press("w");
    await expect(page.locator(".veil")).toBeVisible();

    await expectAccessible(page);

    await click("PageDown", () => lesson.getByText("Here is why.").isVisible());
    await expect(lab.pods()).toHaveCount(0);
    await expect(page.locator(".veil")).toHaveCount(0);
    await page.keyboard.press("PageUp");
    await expect(page.locator('[data-pod=solo][data-ready="true"]')).toBeVisible();
    await expect(lab.log()).not.toContainText("delete");
    await click("PageDown", () => lesson.getByText("Lesson finished").isVisible());
    await expect(lab.pods()).toHaveCount(1);
    await page.keyboard.press("Escape");
    await expect(lab.button("Close the lesson")).toBeVisible();
  });

  test("a clicker passes over no text unseen", async ({ page }) => {
    const body = OWN_LESSON.replace("Does scaling", `${"A long story.\n\n".repeat(30)}Does scaling`);
    await page.route("**/long.md", (route) => route.fulfill({ body }));
    await page.goto("./?lesson=long.md&present");
    await expect(page.locator("rollout-lab[presenting] .lesson")).toBeVisible();
    const last = lessonOf(page).getByRole("button", { name: "No" });
    await page.keyboard.press("PageDown");
    await expect(last).not.toBeInViewport();
    await page.keyboard.press("PageDown");
    await expect(last).toBeInViewport({ ratio: 1 });
    await expect(last).toBeEnabled();
    await page.keyboard.press("PageDown");
    await expect(last).toBeDisabled();
  });

  test("with no lesson, a clicker goes decision by decision", async ({ lab, page }) => {
    await lab.open("?paused");
    await lab.button("Ship v2").click();
    await lab.button("Present").click();
    await expect(page.locator("rollout-lab[presenting]")).toBeVisible();
    const fresh = lab.pods('[data-image="demo:v2"]');
    let presses = 0;
    for (; presses < 20 && (await fresh.count()) < 2; presses++) await page.keyboard.press("PageDown");
    await expect(fresh).toHaveCount(2);
    await expect(page.locator(".rollout")).toBeInViewport({ ratio: 1 });
    await expectAccessible(page);
    for (; presses > 0; presses--) await page.keyboard.press("PageUp");
    await expect(fresh).toHaveCount(0);
  });
});
