// Text that a button or a command has changed is marked, so that the reader sees what was done for them.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, type ViewUpdate } from "@codemirror/view";

const changedAt = StateEffect.define<number>();
const changedLine = Decoration.line({ class: "changed" });

export const labChanges = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const position = transaction.effects.find((effect) => effect.is(changedAt))?.value;
    if (position !== undefined) return Decoration.set(changedLine.range(transaction.newDoc.lineAt(position).from));
    return transaction.docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function isFromLab(update: ViewUpdate) {
  return update.transactions.some((transaction) => transaction.effects.some((effect) => effect.is(changedAt)));
}

/** Replaces only the part that differs, which keeps the cursor in place and makes one step to undo. */
export function changeFromLab(view: EditorView, text: string) {
  const [before, after] = [view.state.doc.toString(), text.replace(/\r\n?/g, "\n")];
  if (before === after) return;
  let [from, kept] = [0, 0];
  while (before[from] === after[from]) from++;
  while (from + kept < Math.min(before.length, after.length) && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  const changes = { from, to: before.length - kept, insert: after.slice(from, after.length - kept) };
  view.dispatch({ changes, effects: changedAt.of(from) });
}
