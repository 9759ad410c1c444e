import { deflateSync } from "node:zlib";
import { expect, test } from "./lab";

// With no policy to fall back on, only the page's own care keeps these from running.
test.use({ bypassCSP: true });

const MARKUP = '"><img src=x onerror=alert(1)><a href=javascript:alert(2)>x</a>';

test("markup in names, annotations, logs and links stays text", async ({ lab, page }) => {
  page.on("dialog", (dialog) => {
    throw new Error(`a script ran: ${dialog.message()}`);
  });
  const expectInert = async (where: string) => {
    await expect(page.locator(where).first()).toContainText(MARKUP);
    await expect(page.locator("img, a[href^=javascript]")).toHaveCount(0);
  };
  const script = `kubectl run talker --image=busybox '--env=SAY=${MARKUP}' -- sh -c 'echo "$SAY"; sleep 9999'
    kubectl annotate pod talker 'note=${MARKUP}'
    kubectl create deployment odd --image=demo:v1
    kubectl set image deploy/odd 'demo=${MARKUP}'
    kubectl get pod '${MARKUP.replace("/", "")}'`;
  const session = {
    ...{ version: 1, seed: "1", at: 20_000, end: 20_000, open: MARKUP },
    drafts: [{ name: MARKUP, text: `apiVersion: v1\nkind: '${MARKUP}'\nmetadata: {name: a}` }],
    log: [
      { at: 0, terminal: 1, run: script },
      { at: 1000, terminal: 1, run: `: '${MARKUP}'`, ended: 1000, status: 9 },
    ],
  };
  await lab.open(`#session=1.${deflateSync(JSON.stringify(session)).toString("base64url")}`);
  for (const where of [".banner", ".files", ".code", ".findings", "[role=log]", ".why"]) await expectInert(where);
  await lab.button("Events").click();
  await expectInert(".events");
  await lab.pods('[data-pod="talker"]').click();
  await expectInert(".inspector pre");
  await lab.button("Logs").click();
  await expect(page.locator(".inspector pre")).toHaveText(MARKUP);

  await lab.button("Share").click();
  const [picture] = await Promise.all([page.waitForEvent("download"), lab.button("Stage as SVG").click()]);
  const drawn = Buffer.concat(await (await picture.createReadStream()).toArray()).toString();
  expect(drawn).toContain("talker");
  expect(drawn).not.toMatch(/<(img|a|script)\b/);

  await page.goto(`embed.html?start=${encodeURIComponent(MARKUP)}&onclick=alert(3)`);
  await expectInert(".banner");
  await page.locator(".banner").click();
});
