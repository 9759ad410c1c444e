// Korean is typed through an input method, which builds each syllable in place.
import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./lab";

/** A broken composition would leave its half-built syllables behind. */
async function typeKorean(page: Page, field: Locator, meanwhile: () => Promise<unknown>) {
  const session = await page.context().newCDPSession(page);
  await field.focus();
  for (const stages of ["ㅎ하한", "ㄱ그글"]) {
    for (const text of stages) {
      await session.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
      await meanwhile();
    }
    await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
    await session.send("Input.insertText", { text: stages.slice(-1) });
  }
}

async function timePasses(page: Page) {
  await expect(page.getByRole("timer")).not.toHaveText(await page.getByRole("timer").innerText());
}

test("the terminal composes while output streams, and Enter waits for the composition", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.run("while sleep 1; do echo tick; done &");
  await lab.prompt().fill("echo ");
  await typeKorean(page, lab.prompt(), () => timePasses(page));
  await expect(lab.prompt()).toHaveValue("echo 한글");
  await lab.prompt().pressSequentially(" | wc -c");
  await lab.prompt().press("Enter");
  await expect(lab.log()).toContainText(/echo 한글 \| wc -c\s*7/);
});

test("the editor composes while its advice changes around the syllable", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.write("apiVersion: v1\nkind: ");
  const isReviewed = async () => {
    const kind = (await lab.editor.innerText()).split("kind: ")[1]?.trim();
    await expect(page.locator(".findings")).toContainText(`${kind} is not built into Kubernetes`);
  };
  await typeKorean(page, lab.editor, isReviewed);
  await expect(lab.editor.locator(".cm-line")).toHaveText(["apiVersion: v1", "kind: 한글"]);
  await lab.write("kind: ");
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.type("a");
  // This time the syllables go into the middle of a marked word.
  await expect(page.locator(".cm-lintRange")).toHaveText("akind");
  await typeKorean(page, lab.editor, () => timePasses(page));
  await expect(lab.editor.locator(".cm-line")).toHaveText(["a한글kind: "]);
});

test("a file takes a Korean name", async ({ lab, page }) => {
  await lab.open("?speed=10");
  await lab.button("web.yaml").click();
  await typeKorean(page, page.getByRole("textbox", { name: "File name" }), () => timePasses(page));
  await page.keyboard.press("Enter");
  await lab.run("head -n 2 한글");
  await expect(lab.log()).toContainText("kind: Deployment");
});
