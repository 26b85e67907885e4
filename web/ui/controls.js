// Form controls for the parameters that Python declares.

import { element } from "./dom.js";
import { Player } from "./player.js";
import { WIDGETS } from "./widgets.js";

/**
 * @typedef {string | number | boolean | number[]} Value A colour is three numbers from 0 to 1.
 * @typedef {Record<string, Value>} Values
 *
 * @typedef {object} Param As pyrt.browser.options.describe gives it.
 * @property {string} name
 * @property {"float" | "int" | "bool" | "choice" | "color" | "image"} kind
 * @property {Value} default
 * @property {number} low
 * @property {number} high
 * @property {number | null} step
 * @property {(string | number)[]} choices
 * @property {string} label
 * @property {string} help
 * @property {boolean} limited Whether `low` and `high` bound the value, or only its slider.
 * @property {number} [plays] What it gains in a second, if it has a Play button.
 * @property {(number | string)[] | null} [slider] Its ends: numbers, or other parameters' names.
 * @property {[string, (string | number)[]][]} [needs] Other parameters, each with the choices under
 *   which this one has an effect. With none listed, any value but zero will do.
 *
 * @typedef {Param & import("./widgets.js").Widget & Record<"root" | "about" | "idle" | "fault", HTMLElement>} Control
 */

/** Holds the values that differ from their defaults. Python checks them, not this class. */
export class Controls {
  /** @type {Values} */
  changed = {};
  /** Hears a Play button start or stop. */
  onPlay = () => {};
  /** By their parameters' names. @type {Map<string, Player>} */
  #players = new Map();
  /** @type {Values} */
  #imposed = {};
  /** @type {Map<string, Control>} */
  #controls = new Map();
  /** The control that was edited since the last render or error. @type {Control | undefined} */
  #edited;
  /** The error that each one shows. @type {Map<Control, string>} */
  #marked = new Map();
  #onChange;
  #prefix;

  /**
   * @param {(changes: Values) => void} onChange Hears the visitor's edits, before they are set.
   * @param {string} [prefix] Of the controls' ids, where a page has several sets.
   */
  constructor(onChange, prefix = "control") {
    this.#onChange = onChange;
    this.#prefix = prefix;
  }

  /**
   * Adds a control to `parent`.
   * @param {HTMLElement} parent
   * @param {Param} param
   */
  add(parent, param) {
    const emit = (/** @type {Value} */ value) => {
      this.#edited = this.#controls.get(param.name);
      this.#onChange({ [param.name]: value });
    };
    const read = () => Number(this.value(param.name));
    const player = param.plays ? new Player(param, read, emit, () => this.onPlay()) : undefined;
    if (player) this.#players.set(param.name, player);
    const widget = WIDGETS[param.kind](param, (value) => {
      player?.stop();
      emit(value);
    });
    for (const node of widget.nodes) node.addEventListener("focus", () => player?.stop());
    if (player) widget.nodes.splice(1, 0, player.button);
    const id = `${this.#prefix}-${param.name}`;
    const [idle, fault] = ["idle", "fault"].map((className) => element("span", { className }));
    const about = element("span", { className: "about" }, param.help);
    const notes = element("small", { id: `${id}-notes` }, about, idle, fault);
    widget.nodes[0].id = id;
    for (const node of widget.nodes) node.setAttribute("aria-describedby", notes.id);
    const label = element("label", { htmlFor: id }, param.label);
    const root = element("div", { className: "control" }, label, ...widget.nodes, notes);
    parent.append(root);
    const control = { ...param, ...widget, root, about, idle, fault };
    this.#controls.set(param.name, control);
    this.#show(control);
  }

  /**
   * @param {string} name
   * @returns {Value}
   */
  value(name) {
    return this.changed[name] ?? this.#controls.get(name)?.default;
  }

  /**
   * Replaces every value: what is not given goes back to its default.
   * @param {Values} values
   */
  set(values) {
    const differs = (/** @type {[string, Value]} */ [name, value]) =>
      String(value) !== String(this.#controls.get(name)?.default);
    this.changed = Object.fromEntries(Object.entries(values).filter(differs));
    for (const control of this.#controls.values()) this.#show(control);
  }

  /** The names of the parameters that are playing. */
  get playing() {
    return [...this.#players].filter(([, player]) => player.playing).map(([name]) => name);
  }

  /** @param {string[]} names */
  play(names) {
    for (const name of names) this.#players.get(name)?.play();
  }

  /** Stops whatever is playing. */
  stop() {
    for (const player of this.#players.values()) player.stop();
  }

  /** @param {Values} values Shown in place of the controls' own, which they overrule for now. */
  impose(values) {
    this.#imposed = values;
    this.set(this.changed);
  }

  /**
   * The nearest value in a parameter's range that is short to write.
   * @param {string} name
   * @param {number} value
   * @param {boolean} [sliding] Keeps to the slider, where that is narrower than the range.
   */
  clamp(name, value, sliding = false) {
    const control = this.#controls.get(name);
    if (!control) return value;
    const [low, high] = sliding ? this.#ends(control) : [control.low, control.high];
    const inRange = Math.min(Math.max(value, low), high);
    return Number.isNaN(value) ? Number(control.default) : Number(inRange.toFixed(3));
  }

  /**
   * Shows an error at the controls that it concerns, if they are among these.
   * @param {string} message Python's. A line about a bad value begins with its parameter's name.
   * @returns {string | undefined} The message, with the controls' labels for those names.
   */
  mark(message) {
    const all = [...this.#controls.values()];
    const suspect =
      all.find((control) => this.#marked.get(control) === message) ??
      this.#edited ??
      all.find(({ label }) => message.toLowerCase().includes(` ${label.toLowerCase()} `));
    this.unmark();
    const lines = message.split("\n").map((line) => {
      const named = all.find(({ name }) => line.startsWith(`${name} must `));
      if (!named) return line;
      const labelled = named.label + line.slice(named.name.length);
      // Room is short under a box, and its label is just above.
      this.#blame(named, labelled, line.replace(`${named.name} must`, "Must"));
      return labelled;
    });
    // An error on a line of the visitor's file is shown at that line.
    if (suspect && !this.#marked.size && !/, line \d+:/.test(message))
      this.#blame(suspect, message);
    return this.#marked.size ? lines.join("\n") : undefined;
  }

  unmark() {
    this.#edited = undefined;
    for (const control of this.#marked.keys()) {
      this.#marked.delete(control);
      control.fault.textContent = "";
      control.nodes[0].removeAttribute("aria-invalid");
      this.#show(control);
    }
  }

  /**
   * @param {Control} control
   * @param {string} message
   */
  #blame(control, message, brief = message) {
    this.#marked.set(control, message);
    control.fault.textContent = brief;
    control.fault.title = message;
    control.nodes[0].setAttribute("aria-invalid", "true");
    control.root.closest("details")?.setAttribute("open", "");
    this.#show(control);
  }

  /** @param {Control} control */
  #show(control) {
    control.show(this.#imposed[control.name] ?? this.value(control.name), this.#ends(control));
    // A value that Python refused must stay within reach, even if it would have no effect.
    const needs = this.#marked.has(control) ? [] : (control.needs ?? []);
    const [name, choices] = needs.find((need) => !this.#holds(...need)) ?? [];
    const label = name && this.#controls.get(name)?.label;
    const wanted = choices?.length ? `${label}: ${choices.join(" or ")}` : `some ${label}`;
    control.idle.textContent = label ? `Needs ${wanted}.` : "";
    // A style sheet could ask this with :has() and :empty, but WebKit misses the change of text.
    control.about.classList.toggle("displaced", Boolean(label || control.fault.textContent));
    control.root.dataset.needs = label ? name : "";
    for (const node of control.nodes) node.toggleAttribute("disabled", Boolean(label));
  }

  /**
   * @param {string} name
   * @param {(string | number)[]} choices
   */
  #holds(name, choices) {
    const text = String(this.value(name));
    if (!choices.length) return text !== "false" && Number(text) !== 0;
    const known = this.#controls.get(name)?.choices.map(String).includes(text);
    return !known || choices.map(String).includes(text);
  }

  /**
   * A slider's ends. One that is another parameter stops a step short of that one's value.
   * @param {Control} control
   */
  #ends({ low, high, step, slider }) {
    const [from, to] = [low, high].map((limit, k) => {
      const end = slider?.[k] ?? limit;
      if (typeof end === "number") return end;
      const near = Number(this.value(end)) + (k ? -1 : 1) * (step ?? 0);
      return near >= low && near <= high ? Number(near.toPrecision(12)) : limit;
    });
    return from < to ? [from, to] : [low, high];
  }
}
