// What a lab shows after its engine has stopped: a notice above the restarted lab, or else the user's files.
import type { Host } from "./host";
import type { Rescue } from "./mount";

const sheet = new CSSStyleSheet();
sheet.replaceSync(RECOVERY_STYLES);

function make<Name extends keyof HTMLElementTagNameMap>(name: Name, className: string, ...children: (Node | string)[]) {
  const element = Object.assign(document.createElement(name), { className });
  element.append(...children);
  return element;
}

const button = (label: string, onclick: () => void) => Object.assign(make("button", "", label), { onclick });

function show(box: HTMLElement, content: HTMLElement) {
  const adopted = (box.getRootNode() as ShadowRoot).adoptedStyleSheets;
  if (!adopted.includes(sheet)) adopted.push(sheet);
  box.prepend(content);
}

/** The script ends with the commands that the engine did not live to log. */
function downloadButton(host: Host, { session, files, commands }: Rescue["work"]) {
  return button(host.words.say("Download the session"), async () => {
    const script = await host.rescuedScript([session, ...[...files].flat()]);
    host.download("session.sh", script + commands.map((command) => `${command}\n`).join(""));
  });
}

export function showNotice(box: HTMLElement, host: Host, { work, traps }: Rescue) {
  const { words } = host;
  const message =
    traps === 1
      ? words.say(
          "Rollout Lab stopped because of an internal error. It is back, paused shortly before, with your files.",
        )
      : words.say("Rollout Lab stopped because of an internal error. It is back on a new cluster, with your files.");
  const dismiss = button(words.say("OK"), () => notice.remove());
  const buttons = make("div", "row end", downloadButton(host, work), dismiss);
  const notice = make("div", "callout bad row wraps stopped", make("p", "", message), buttons);
  notice.role = "alert";
  show(box, notice);
}

/** Nothing here needs the engine but the download, so the files can be copied even if it never starts again. */
export function showFiles(box: HTMLElement, host: Host, { work, startAfresh }: Rescue) {
  const files = [...work.files].map(([name, value]) => {
    const text = Object.assign(make("textarea", ""), { value, readOnly: true });
    return make("label", "", name, text);
  });
  const afresh = button(host.words.say("Start again without these files"), () => startAfresh?.());
  show(box, make("div", "rescued", make("div", "row wraps", downloadButton(host, work), afresh), ...files));
}
