// Lights up the line that an explanation under the pointer is about.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const litAt = StateEffect.define<number | null>();
const litLine = Decoration.line({ class: "lit" });

export const spotlight = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const position = transaction.effects.find((effect) => effect.is(litAt))?.value;
    if (position === undefined) return marks.map(transaction.changes);
    return position === null
      ? Decoration.none
      : Decoration.set(litLine.range(transaction.newDoc.lineAt(position).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function light(view: EditorView, position?: number) {
  if (position === undefined) {
    if (view.state.field(spotlight).size) view.dispatch({ effects: litAt.of(null) });
    return;
  }
  view.dispatch({ effects: litAt.of(position) });
  // CodeMirror's own scrolling would move the whole page, and the explanation from under the pointer.
  const [{ top, bottom }, sheet] = [view.lineBlockAt(position), view.scrollDOM];
  if (top < sheet.scrollTop || bottom > sheet.scrollTop + sheet.clientHeight)
    sheet.scrollTop = top - sheet.clientHeight / 2;
}
