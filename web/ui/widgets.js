// The inputs that make up each kind of control.

import { levelsOf, toHex, toSrgb } from "./colours.js";
import { element } from "./dom.js";
import { rangeInput } from "./slider.js";

/**
 * @typedef {import("./controls.js").Param} Param
 * @typedef {import("./controls.js").Value} Value
 *
 * @typedef {object} Widget
 * @property {HTMLElement[]} nodes The first is labelled.
 * @property {(value: Value, ends: number[]) => void} show `ends` are those of a slider.
 */

// A slider cannot pick among more whole numbers than this.
const MOST_NOTCHES = 1000;

/** @type {Record<Param["kind"], (param: Param, emit: (value: Value) => void) => Widget>} */
export const WIDGETS = {
  float: numeric,
  int: numeric,

  bool(_, emit) {
    const box = element("input", { type: "checkbox", onchange: () => emit(box.checked) });
    return { nodes: [box], show: (value) => (box.checked = String(value) === "true") };
  },

  choice: ({ choices }, emit) => menu(choices, emit),
  image: ({ choices }, emit) => menu(choices, emit, choices[1] ? "None" : "Drop or open one"),

  color(_, emit) {
    const picker = element("input", { type: "color", oninput: () => emit(picker.value) });
    return { nodes: [picker], show: (value) => (picker.value = picked(value)) };
  },
};

/**
 * @param {Param["choices"]} choices
 * @param {(value: Value) => void} emit
 * @param {string} [blank] What the empty choice is called.
 * @returns {Widget}
 */
function menu(choices, emit, blank = "") {
  const options = choices.map(String).map((value) => element("option", { value }, value || blank));
  const select = element("select", { onchange: () => emit(select.value) }, ...options);
  return { nodes: [select], show: (value) => (select.value = String(value)) };
}

/**
 * A box to type in, and a slider where the range suits one.
 * @param {Param} param
 * @param {(value: Value) => void} emit
 * @returns {Widget}
 */
function numeric(param, emit) {
  const { kind, low, high, step, label, limited } = param;
  const [from, to] = [low, high].map((limit, k) => Number(param.slider?.[k] ?? limit) || limit);
  const notch = step ?? (kind === "int" ? 1 : 10 ** Math.floor(Math.log10((to - from) / 100)));
  const box = numberBox(notch, limited ? [low, high] : [-Infinity, Infinity], emit);
  // A phone's keypads for numbers have no minus sign.
  if (limited && low >= 0) box.inputMode = kind === "int" ? "numeric" : "decimal";
  const slider = kind === "float" || to - from <= MOST_NOTCHES ? rangeInput(notch, emit) : null;
  slider?.setAttribute("aria-label", label);
  let shown = "";
  return {
    nodes: slider ? [box, slider] : [box],
    show(value, [min, max]) {
      if (slider) Object.assign(slider, { min, max });
      if (slider && Number.isFinite(Number(value))) slider.value = String(value);
      // An unchanged value is left alone, since the visitor may be typing the next.
      if (shown === String(value)) return;
      shown = String(value);
      // Only a computed default is rounded: what was typed shows whole.
      const computed = kind === "float" && value === param.default && /\.\d{7}/.test(shown);
      box.value = computed ? String(+Number(value).toPrecision(3)) : shown;
      box.setAttribute("aria-valuenow", box.value);
    },
  };
}

/**
 * A text box, because a browser's own box for numbers drops the keys that it dislikes: 2,5 gives 25.
 * @param {number} notch What an arrow key adds.
 * @param {number[]} limits
 * @param {(value: Value) => void} emit
 */
function numberBox(notch, [low, high], emit) {
  const box = element("input", { type: "text", className: "number", autocomplete: "off" });
  box.setAttribute("role", "spinbutton");
  box.onchange = () => emit(box.value);
  box.onkeydown = (event) => {
    const next = Number(box.value) + notch * ({ ArrowUp: 1, ArrowDown: -1 }[event.key] ?? NaN);
    if (Number.isNaN(next)) return;
    event.preventDefault();
    emit(Math.min(Math.max(Number(next.toPrecision(12)), low), high));
  };
  return box;
}

/** @param {Value} colour */
function picked(colour) {
  const numbers = String(colour).split(",").map(Number);
  if (numbers.length === 3) return toHex(numbers.map(toSrgb));
  return toHex(levelsOf(String(colour)) ?? [0, 0, 0]);
}
