// Completion and help for pyrt's and NumPy's names.

import { selectedCompletion } from "@codemirror/autocomplete";
import { pythonLanguage } from "@codemirror/lang-python";
import { syntaxTree } from "@codemirror/language";
import { EditorView, hoverTooltip } from "@codemirror/view";
import { card } from "./help.js";
import { chainBefore, Names } from "./names.js";

/**
 * @typedef {import("./help.js").Topic} Topic
 * @typedef {import("@codemirror/state").EditorState} EditorState
 * @typedef {import("@codemirror/autocomplete").CompletionContext} CompletionContext
 * @typedef {import("@codemirror/autocomplete").Completion & {topic?: Topic}} Completion
 */

const PROSE = ["Comment", "String", "FormatString"];

/**
 * @param {import("./names.js").Api} api
 * @param {import("./help.js").Help} help Follows the cursor. A tooltip would hide the code.
 * @param {() => string[]} parts The names of the model's parts.
 */
export function assist(api, help, parts) {
  /** @type {WeakMap<object, Names>} */
  const known = new WeakMap();
  /** @param {EditorState} state */
  function names({ doc }) {
    const found = known.get(doc) ?? new Names(api, doc.toString());
    known.set(doc, found);
    return found;
  }
  let typing = false;
  return [
    pythonLanguage.data.of({
      autocomplete: (/** @type {CompletionContext} */ at) =>
        completePart(at, parts()) ?? complete(at, names(at.state)),
    }),
    hoverTooltip(({ state }, position) => {
      const [word, topic] = [state.wordAt(position), nameAt(state, position, names(state))];
      return word && topic ? { pos: word.from, end: word.to, create: () => card(topic) } : null;
    }),
    EditorView.updateListener.of(({ state, startState, docChanged, selectionSet }) => {
      /** @type {Completion | null} */
      const offered = selectedCompletion(state);
      if (docChanged || selectionSet) typing = docChanged;
      else if (offered === selectedCompletion(startState)) return;
      // A touch screen cannot point at a name, so a cursor that is put on one does that.
      const { head } = state.selection.main;
      const [call, name] = [callAt(state, head, names(state)), nameAt(state, head, names(state))];
      help.show(offered?.topic ?? (typing ? (call ?? name) : (name ?? call)));
    }),
  ];
}

/**
 * Inside `p.part(`, before or after its opening quote.
 * @param {CompletionContext} at
 * @param {string[]} parts
 */
function completePart(at, parts) {
  const call = at.matchBefore(/\.part\(\s*(name\s*=\s*)?("[^"]*|'[^']*)?/);
  if (!call || !parts.length) return null;
  const [, quote, typed = ""] = call.text.match(/(["'])(.*)/) ?? [];
  const options = parts.map((name) => {
    const text = JSON.stringify(name);
    const inner = quote === "'" ? text.slice(1, -1).replaceAll("'", "\\'") : text.slice(1, -1);
    return { label: name, type: "text", apply: quote ? inner : text };
  });
  return { from: at.pos - typed.length, options };
}

/**
 * @param {CompletionContext} at
 * @param {Names} names
 */
function complete(at, names) {
  if (isProse(at.state, at.pos)) return null;
  const word = at.matchBefore(/\w*/)?.text ?? "";
  const span = { from: at.pos - word.length, validFor: /^\w*$/ };
  const owner = at.matchBefore(/\.\w*/)
    ? expressionBefore(at.state, span.from - 1)
    : at.matchBefore(/from [\w.]+ import [\w, ]*/)?.text.split(" ")[1];
  if (owner) {
    const options = [...names.members(owner)].map(([name, entry]) => ({
      label: name,
      type: entry.kind,
      boost: entry.boost,
      detail: entry.params && `(${entry.params.join(", ")})`,
      info: entry.doc || entry.params ? () => card({ name, entry }) : undefined,
      topic: { name, entry },
    }));
    return { ...span, options };
  }
  const call = (word || at.explicit) && at.matchBefore(/(^|[(,])\s*\w*/);
  const params = (call && callAt(at.state, at.pos, names)?.entry.params) || [];
  const keywords = params.filter((param) => param.includes("="));
  const options = keywords.map((param) => ({ label: `${param.split("=")[0]}=`, type: "property" }));
  return { ...span, options };
}

/**
 * The known name at a position.
 * @param {EditorState} state
 * @param {number} position
 * @param {Names} names
 * @returns {Topic | undefined}
 */
function nameAt(state, position, names) {
  const word = state.wordAt(position);
  if (!word || isProse(state, word.to)) return undefined;
  const name = expressionBefore(state, word.to);
  const entry = names.lookUp(name);
  return entry && { name, entry };
}

/**
 * The innermost call of a known name around a position, and which of its parameters is there.
 * @param {EditorState} state
 * @param {number} position
 * @param {Names} names
 * @returns {Topic | undefined}
 */
function callAt(state, position, names) {
  const innermost = syntaxTree(state).resolveInner(position, -1);
  for (let node = innermost; node.parent; node = node.parent) {
    if (node.name !== "ArgList") continue;
    if (position === node.to && node.lastChild?.name === ")") continue;
    const name = expressionBefore(state, node.from);
    const entry = names.lookUp(name);
    if (!entry?.params) continue;
    const commas = node.getChildren(",").filter((comma) => comma.to <= position);
    const typed = state.sliceDoc(commas.at(-1)?.to ?? node.from + 1, node.to);
    const keyword = typed.match(/^\s*(\w+)\s*=(?!=)/)?.[1];
    return { name, entry, argument: parameterFor(entry.params, keyword, commas.length) };
  }
  return undefined;
}

/**
 * The index of the parameter that takes an argument, or −1.
 * @param {string[]} params
 * @param {string | undefined} keyword
 * @param {number} place Among the call's arguments.
 */
function parameterFor(params, keyword, place) {
  if (keyword) return params.findIndex((param) => param.split("=")[0] === keyword);
  const star = params.findIndex((param) => param.startsWith("*"));
  if (star < 0 || place < star) return place;
  return /^\*\w/.test(params[star]) ? star : -1;
}

/**
 * @param {EditorState} state
 * @param {number} position
 */
function isProse(state, position) {
  return PROSE.includes(syntaxTree(state).resolveInner(position, -1).name);
}

/**
 * @param {EditorState} state
 * @param {number} end
 */
function expressionBefore(state, end) {
  return chainBefore(state.sliceDoc(Math.max(state.doc.lineAt(end).from, end - 300), end));
}
