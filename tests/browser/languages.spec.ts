import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, test } from "./lab";

const POLISH = String.raw`msgid ""
msgstr ""
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);\n"
"X-Language-Name: Polski\n"

msgid "Apply"
msgstr "Zastosuj"

msgid "{} replica"
msgid_plural "{} replicas"
msgstr[0] "{} replika"
msgstr[1] "{} repliki"
msgstr[2] "{} replik"
`;

/** The texts and labels with two English words in a row, outside code and what Kubernetes itself says. */
function englishIn(page: Page) {
  return page.locator(".lab").evaluate((lab) => {
    const own = [
      ...lab.querySelectorAll(":not(code, code *, pre, pre *, [lang=en], h1, .cm-content *, .message, .verb)"),
    ];
    const texts = own.flatMap((element) => [
      ...[...element.childNodes].map((node) => (node instanceof Text ? node.data : "")),
      ...["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name) ?? ""),
    ]);
    return texts.filter((text) => /\b[a-z]{2,} [a-z]{2,}\b/i.test(text) && !/[가-힣]|kubectl |lab /.test(text));
  });
}

test("an English lab loads no catalogue", async ({ lab, page }) => {
  const asked: string[] = [];
  page.on("request", (request) => asked.push(basename(request.url())));
  await lab.open("?lang=fr");
  await expect(page.getByRole("combobox", { name: "Language" }).getByRole("option")).toContainText(["English", "AI"]);
  await expect(page.locator(".lab")).toHaveAttribute("lang", "en");
  expect(asked).not.toContain("ko.json");
});

test.describe("in a Korean browser", () => {
  test.use({ locale: "ko-KR" });

  test("the page is Korean, and the terminal is not", async ({ lab, page }) => {
    await page.goto("./?speed=30");
    await expect(page.getByRole("textbox", { name: "매니페스트" })).toBeVisible();
    await expect(page.locator("html")).toHaveAttribute("lang", "ko");
    await lab.button("잘못된 이미지").click();
    await expect(page.locator(".why .cause")).toContainText("demo:not-found 이미지를 가져올 수 없습니다.");
    await page.getByRole("textbox", { name: "명령" }).fill("lab why deployment/web; touch Ready");
    await page.keyboard.press("Enter");
    await expect(lab.log()).toContainText("cannot pull demo:not-found: the registry has no such image or tag.");
    await expect(page.locator(".files")).toContainText("Ready");
    await lab.button("일시 중지").click();
    for (const name of ["노드", "보고서", "비교"]) {
      expect(await englishIn(page)).toEqual([]);
      await lab.button(name).click();
    }
    await expect(page.locator(".reports")).toContainText("실패한 요청");
    expect(await englishIn(page)).toEqual([]);
  });

  test("the lack of WebAssembly is told in Korean", async ({ page }) => {
    await page.addInitScript("delete globalThis.WebAssembly");
    await page.goto("./");
    await expect(page.getByRole("alert")).toContainText("시작할 수 없습니다: WebAssembly가 필요한데");
  });

  test("the switcher changes a running lab, and the address outranks its choice", async ({ lab, page }) => {
    await page.goto("./?paused");
    await page.getByRole("textbox", { name: "매니페스트" }).press("ControlOrMeta+a");
    await page.keyboard.insertText("apiVersion: v1\nkind: Servise");
    await expect(page.locator(".findings")).toContainText("Servise 종류는 없습니다.");
    await page.getByRole("combobox", { name: "언어" }).selectOption("en");
    await expect(page.locator(".findings")).toContainText("There is no kind Servise.");
    await expect(lab.editor).toContainText("Servise");
    expect(await page.locator(".bench").innerText()).not.toMatch(/[가-힣]/);
    await lab.open();
    await expect(lab.button("Apply")).toBeVisible();
    await page.goto("./?lang=ko");
    await expect(lab.button("적용")).toBeVisible();
  });
});

test("labs on one page keep their own languages", async ({ page }) => {
  await page.goto("./blank.html");
  await page.evaluate(async (script) => {
    document.body.innerHTML = `<div lang="ko-KR"><rollout-lab speed="30"></rollout-lab>
      <rollout-lab lang="en" speed="30"></rollout-lab></div>`;
    await import(script);
  }, "./rollout-lab.js");
  const [korean, english] = [page.locator("rollout-lab").first(), page.locator("rollout-lab").last()];
  await korean.getByRole("button", { name: "v2 배포" }).click();
  await english.getByRole("button", { name: "Ship v2" }).click();
  await expect(english.locator(".why")).toContainText("revision 2 has 4 of 4 pods available");
  await korean.scrollIntoViewIfNeeded();
  await expect(korean.locator(".why")).toContainText("리비전 2의 파드 4개 중 4개가 사용 가능합니다.");
  expect(await english.locator(".lab").innerText()).not.toMatch(/[가-힣]/);
  await expect(korean.locator(".pod .word")).toHaveText(Array(4).fill("준비됨"));
  await expect(page.locator("html")).not.toHaveAttribute("lang");
});

test("a third language needs only files", async ({ lab, page }, { outputDir }) => {
  mkdirSync(join(outputDir, "source/pl"), { recursive: true });
  writeFileSync(join(outputDir, "source/pl/language.po"), `\uFEFF${POLISH.replaceAll("\n", "\r\n")}`);
  execFileSync(process.execPath, ["static/build/languages.js", outputDir, join(outputDir, "source")]);
  await page.route("**/languages/*", (route) =>
    route.fulfill({ path: join(outputDir, "languages", basename(route.request().url())) }),
  );
  await lab.open("?paused");
  await page.getByRole("combobox", { name: "Language" }).selectOption("Polski");
  await expect(lab.button("Zastosuj")).toBeVisible();
  await expect(page.locator(".rollout .facts")).toContainText("4 repliki");
  await lab.button("Scale up").click();
  await expect(page.locator(".rollout .facts")).toContainText("5 replik ");
});
