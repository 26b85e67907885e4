// The code editor.

import {
  acceptCompletion,
  closeCompletion,
  selectedCompletionIndex,
} from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { find } from "../ui/dom.js";
import { assist } from "./assist.js";
import { Help } from "./help.js";

const MOST_PARTS = 5000;
// The colours of the site's other listings.
const HIGHLIGHT = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--code-keyword)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "called" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "called" },
  { tag: tags.number, color: "var(--code-number)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

/**
 * Lets Enter end the line as it was typed, unless the visitor has moved down the completions.
 * @param {EditorView} view
 */
function dropSuggestion(view) {
  if (!selectedCompletionIndex(view.state)) closeCompletion(view);
  return false;
}

export class Editor {
  #view;
  #extensions;
  #help;
  /** The names of the model's parts. @type {string[]} */
  #parts = [];

  /**
   * @param {HTMLElement} root
   * @param {import("./names.js").Api} api
   * @param {AbortSignal} signal
   * @param {{edit: (code: string) => void, run: () => void, cursor: (top: number) => void}} on
   */
  constructor(root, api, signal, on) {
    const run = () => {
      on.run();
      return true;
    };
    this.#help = new Help(find(root, ".signature"));
    this.#extensions = [
      Prec.highest(keymap.of([{ key: "Enter", run: dropSuggestion }])),
      basicSetup,
      python(),
      assist(api, this.#help, () => this.#parts),
      indentUnit.of("    "),
      syntaxHighlighting(HIGHLIGHT),
      Prec.high(keymap.of([{ key: "Mod-Enter", run }])),
      keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({
        "aria-label": "Python code",
        "aria-describedby": "editor-keys",
        tabindex: "0",
      }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state, view }) => {
        if (docChanged) on.edit(state.doc.toString());
        if (!selectionSet || !view.hasFocus) return;
        // By the next frame the editor has scrolled to the cursor itself.
        requestAnimationFrame(() => {
          const place = view.coordsAtPos(view.state.selection.main.head);
          if (place) on.cursor(place.top);
        });
      }),
    ];
    const view = new EditorView({ parent: find(root, ".editor") });
    this.#view = view;
    // Printed output takes its room from the editor, perhaps just where the visitor is typing.
    const observer = new ResizeObserver(() => {
      if (view.hasFocus) view.dispatch({ scrollIntoView: true });
    });
    observer.observe(view.dom);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      view.destroy();
    });
  }

  /**
   * Shows another file, with a history of its own.
   * @param {string} code
   */
  open(code) {
    this.#view.setState(EditorState.create({ doc: code, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
    this.#help.show();
    this.#parts = [];
  }

  /** @param {unknown[]} names To complete inside `p.part("`. The file's code can forge them. */
  offerParts(names) {
    this.#parts = names.slice(0, MOST_PARTS).map(String);
  }

  /**
   * Marks a line, if the file has it.
   * @param {number} number From 1.
   * @param {"error" | "warning"} severity
   * @param {string} message
   */
  mark(number, severity, message) {
    const { state } = this.#view;
    if (!Number.isInteger(number) || number < 1 || number > state.doc.lines) return;
    const { from, to, text } = state.doc.line(number);
    const indent = text.length - text.trimStart().length;
    this.#view.dispatch(setDiagnostics(state, [{ from: from + indent, to, severity, message }]));
  }

  unmark() {
    this.#view.dispatch(setDiagnostics(this.#view.state, []));
  }
}
