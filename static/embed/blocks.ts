// Reads code blocks as site generators write them.
import type { Block } from "../bridge";

const SHELLS = /^(sh|bash|zsh|shell|console|shell-?session|terminal)$/;
const MANIFEST = /^\s*"?apiVersion"?\s*:/m;
/** A block in no language, such as one of plain output, is a script only if it starts like one. */
const COMMAND = /^(\s*#.*\n)*\s*(\$ |kubectl |lab |cat |sleep |curl )/;
const FILE_NAME = /^[\w./-]+\.\w+$/;

/** `language` may be a file's extension. */
export function blockOf(text: string, language = "", name = "", isSetup = false): Block | undefined {
  const isData = /^(ya?ml|json)$/.test(language);
  const isPlain = /^(text|txt|plaintext|)$/.test(language);
  const role = isSetup ? "setup" : "";
  if (SHELLS.test(language) || (isPlain && COMMAND.test(text))) return ["script", "", text, role];
  if ((isData || isPlain) && MANIFEST.test(text)) return ["manifest", name, text, role];
  return name || (isData && language !== "json") ? ["file", name, text, role] : undefined;
}

export function readBlock(pre: Element) {
  const code = (pre.querySelector("code") ?? pre).cloneNode(true) as Element;
  for (const lineBreak of code.querySelectorAll("br")) lineBreak.replaceWith("\n");
  const around = (selector: string) => pre.querySelector(selector) ?? pre.closest(selector);
  const language = around("[class*=language-]")?.className.match(/language-(\S+)/)?.[1];
  const title = pre.closest(".highlight")?.querySelector(".filename")?.textContent?.match(FILE_NAME)?.[0];
  const name = around("[data-file]")?.getAttribute("data-file") ?? title;
  return blockOf(dedent(code.textContent ?? ""), language?.toLowerCase(), name, around("[data-setup]") !== null);
}

/** MkDocs puts line numbers in a `pre` of their own. */
export const blocksIn = (parent: Element) => [...parent.querySelectorAll("pre:not(.linenodiv > *)")];

/** Written by hand, a block is often indented along with the HTML around it. */
function dedent(text: string) {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => `${line.slice(indent)}\n`).join("");
}
