// The editor's own words, and CodeMirror's, in the lab's language.
import { Compartment, EditorState, Facet } from "@codemirror/state";
import { EditorView, placeholder } from "@codemirror/view";
import type { Words } from "../words";

const compartment = new Compartment();
const spoken = Facet.define<string>();

export const wording = compartment.of([]);

function phrases(words: Words) {
  return {
    Completions: words.say("Completions"),
    "Control character": words.say("Control character"),
    Diagnostics: words.say("Diagnostics"),
    "Go to line": words.say("Go to line"),
    "No diagnostics": words.say("No diagnostics"),
    "Selection deleted": words.say("Selection deleted"),
    close: words.say("close"),
    "current match": words.say("current match"),
    go: words.say("go"),
    "on line": words.say("on line"),
    "replaced $ matches": words.say("replaced $ matches"),
    "replaced match on line $": words.say("replaced match on line $"),
    Find: words.say("Find"),
    Replace: words.say("Replace"),
    all: words.say("all"),
    "by word": words.say("by word"),
    "match case": words.say("match case"),
    next: words.say("next"),
    previous: words.say("previous"),
    regexp: words.say("regexp"),
    "replace all": words.say("replace all"),
    replace: words.say("replace"),
  };
}

export function speak(view: EditorView, words: Words) {
  if (view.state.facet(spoken).includes(words.code)) return;
  const effects = compartment.reconfigure([
    spoken.of(words.code),
    placeholder(words.say("Paste a manifest, or drop a file here.")),
    EditorView.contentAttributes.of({ "aria-label": words.say("Manifest") }),
    EditorState.phrases.of(phrases(words)),
  ]);
  view.dispatch({ effects });
}
