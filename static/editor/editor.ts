// CodeMirror, set up for manifests. The lab owns the text; this shows it and reports edits.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Assistant } from "bindings";
import type { Words } from "../words";
import { assistance } from "./assistance";
import { changeFromLab, isFromLab, labChanges } from "./lab-changes";
import { light, spotlight } from "./spotlight";
import { speak, wording } from "./wording";

const sheet = new CSSStyleSheet();
sheet.replaceSync(EDITOR_STYLES);

const colours = HighlightStyle.define([
  { tag: tags.propertyName, class: "key" },
  { tag: [tags.string, tags.labelName], class: "string" },
  { tag: [tags.comment, tags.meta, tags.punctuation], class: "muted" },
]);

/** Left to type over several lines by itself, Chromium adds inline styles, which a strict CSP reports. */
function replaceLines(event: InputEvent, view: EditorView) {
  if (view.state.readOnly) return true;
  const selection = (view.root as Partial<Document>).getSelection?.();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  if (event.inputType !== "insertText" || !range || !view.contentDOM.contains(range.commonAncestorContainer))
    return false;
  const from = view.posAtDOM(range.startContainer, range.startOffset);
  const to = view.posAtDOM(range.endContainer, range.endOffset);
  const insert = view.state.toText(event.data ?? "");
  if (to <= view.state.doc.lineAt(from).to && insert.lines === 1) return false;
  view.dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length },
    userEvent: "input.type",
  });
  return true;
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #words: Words;
  readonly #hidden = new Map<number, EditorState>();
  #tab = 0;
  /** The texts typed so far, from the last one that the lab has shown back. A busy lab is some keys behind. */
  #typed: string[] = [];

  constructor(parent: HTMLElement, assistant: Assistant, words: Words, isReadOnly: boolean) {
    this.#words = words;
    const apply = () => {
      assistant.apply();
      return true;
    };
    this.#extensions = [
      keymap.of([
        { key: "Ctrl-Enter", run: apply },
        { key: "Meta-Enter", run: apply },
      ]),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      lineNumbers(),
      history(),
      highlightActiveLine(),
      highlightSpecialChars({ addSpecialChars: /[\t\u00a0]/ }),
      wording,
      EditorState.readOnly.of(isReadOnly),
      yaml(),
      syntaxHighlighting(colours),
      labChanges,
      spotlight,
      assistance(assistant),
      EditorView.contentAttributes.of({ tabindex: "0" }),
      // A dropped file becomes a tab of its own, not text in this one.
      EditorView.domEventHandlers({
        beforeinput: replaceLines,
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged || isFromLab(update)) return;
        const text = update.state.doc.toString();
        this.#typed.push(text);
        assistant.edit(text);
        if (!update.transactions.some((transaction) => transaction.isUserEvent("input.paste"))) return;
        update.changes.iterChanges((_from, _to, _newFrom, _newTo, piece) => {
          assistant.pasted(piece.toString(), update.startState.doc.toString());
        });
      }),
    ];
    const adopted = (parent.getRootNode() as ShadowRoot).adoptedStyleSheets;
    if (!adopted.includes(sheet)) adopted.push(sheet);
    this.#view = new EditorView({ parent });
  }

  show(tab: number, text: string, marks?: Diagnostic[]) {
    const echo = tab === this.#tab ? this.#typed.lastIndexOf(text) : -1;
    this.#typed = echo < 0 ? [text] : this.#typed.slice(echo);
    if (this.#typed.length > 1) return;
    if (tab !== this.#tab) {
      this.#hidden.set(this.#tab, this.#view.state);
      this.#view.setState(this.#hidden.get(tab) ?? EditorState.create({ doc: text, extensions: this.#extensions }));
      this.#tab = tab;
    }
    speak(this.#view, this.#words);
    changeFromLab(this.#view, text);
    if (marks) this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  light(position?: number) {
    light(this.#view, position);
  }

  goTo(position: number) {
    this.#view.dispatch({
      selection: { anchor: Math.min(position, this.#view.state.doc.length) },
      scrollIntoView: true,
    });
    this.#view.focus();
  }

  destroy() {
    this.#view.destroy();
    releaseSharedRange();
  }
}

/** CodeMirror measures text with one Range for all editors, which would keep the last one's element alive. */
function releaseSharedRange() {
  const elsewhere = new EditorView({ doc: "x", parent: document.createElement("div").attachShadow({ mode: "open" }) });
  elsewhere.coordsForChar(0);
  elsewhere.destroy();
}
