// Completion and documentation, which the lab works out from the schema.
import { acceptCompletion, autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { lintGutter } from "@codemirror/lint";
import { hoverTooltip, keymap } from "@codemirror/view";
import type { Assistant } from "bindings";

export function assistance(assistant: Assistant) {
  // CodeMirror may ask once more after the editor, and with it the assistant, has gone.
  const complete = (context: CompletionContext) =>
    context.view?.dom.isConnected && (context.explicit || context.matchBefore(/\w$/))
      ? assistant.complete(context.state.doc.toString(), context.pos)
      : null;

  const documentation = hoverTooltip((view, position) => {
    const hover = assistant.hover(view.state.doc.toString(), position);
    if (!hover) return null;
    const dom = Object.assign(document.createElement("div"), { className: "documentation" });
    dom.append(Object.assign(document.createElement("b"), { textContent: hover.title }), hover.description);
    return { pos: hover.from, end: hover.to, create: () => ({ dom }) };
  });

  // Tab only accepts an open completion; otherwise it moves the focus on, as everywhere else.
  const keys = keymap.of([{ key: "Tab", run: acceptCompletion }]);
  return [autocompletion({ override: [complete], icons: false }), keys, documentation, lintGutter()];
}
