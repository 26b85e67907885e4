// The choice of view, and the controls that the running file asks for.

import { Controls } from "../ui/controls.js";
import { find } from "../ui/dom.js";
import { CAMERA, defaultsIn, isValue, only } from "./sketch.js";
import { withModel } from "./staging.js";

/**
 * @typedef {import("../ui/controls.js").Param} Param
 * @typedef {import("../ui/controls.js").Values} Values
 * @typedef {import("./sketch.js").Sketch} Sketch
 * @typedef {import("../ui/controls.js").Value} Value
 * @typedef {Param & {value: Value}} Shown
 */

const KINDS = ["float", "int", "bool", "choice", "color", "image"];
const MOST = 100; // controls in a group, and choices in a control

export class Panel {
  /** The code that these controls are for, the view that Python took, and the file's own. */
  code = "";
  view = "";
  ownView = "";
  /** Those that the code has. @type {unknown[]} */
  views = [];
  /** Whether the view's maps are those of a globe, and not of a slice. */
  globe = false;
  /** Hears that Python has said what the code holds. */
  onShow = () => {};
  #tabs;
  #reset;

  /**
   * @param {HTMLElement} main
   * @param {(change: import("./desk.js").Change) => void} onChange
   */
  constructor(main, onChange) {
    this.params = new Group(find(main, "#params"), (names) =>
      onChange((sketch) => this.#tuned(sketch, names)),
    );
    this.options = new Group(find(main, "#options"), (names) =>
      onChange((sketch) =>
        names.includes("model")
          ? withModel(sketch, String(this.options.controls.value("model")))
          : this.#aimed(sketch, names),
      ),
    );
    this.#tabs = [...find(main, ".views").querySelectorAll("input")];
    for (const tab of this.#tabs) tab.onchange = () => onChange(() => ({ view: tab.value }));
    this.#reset = find(main, ".reset", HTMLButtonElement);
    // Only what is on show: nobody means to reset a setting that they cannot see.
    this.#reset.onclick = () => {
      const params = this.params.reset();
      const options = this.options.reset().filter((name) => name !== "model");
      onChange((sketch) => ({ ...this.#tuned(sketch, params), ...this.#aimed(sketch, options) }));
    };
  }

  /** @param {Sketch} sketch One that has not run, so its controls are unknown. */
  clear({ view }) {
    this.code = this.view = this.ownView = "";
    this.globe = false;
    this.#reset.disabled = true;
    this.params.show([]);
    this.options.show([]);
    this.#list(view, (name) => !["scene", "model"].includes(name) || view === name);
  }

  /** @param {string} view One that the sketch has just gained, and Python has yet to offer. */
  choose(view) {
    for (const tab of this.#tabs.filter(({ value }) => value === view)) {
      Object.assign(tab, { disabled: false, checked: true });
    }
  }

  /**
   * @param {import("../runtime/python.js").Reply} source
   * @param {string} code What Python ran.
   */
  show({ views, view, own, projection, params, options }, code) {
    Object.assign(this, { code, view: String(view), ownView: String(own) });
    this.globe = projection === "equirectangular";
    this.#reset.disabled = false;
    this.views = Array.isArray(views) ? views : [];
    this.#list(view, (name) => this.views.includes(name));
    this.params.show(params);
    this.options.show(options);
    this.onShow();
  }

  /**
   * For a picture that none of the code has made. The code's own controls stay as they are.
   * @param {import("../runtime/python.js").Reply} source
   */
  showOptions({ view, options }) {
    this.view = String(view);
    this.options.show(options);
  }

  /**
   * @param {Sketch} sketch
   * @param {string[]} names The parameters to take from their controls.
   */
  #tuned({ values, defaults }, names) {
    const changed = only(this.params.controls.changed, (name) => names.includes(name));
    const other = (/** @type {string} */ name) => !names.includes(name);
    return {
      values: { ...only(values, other), ...changed },
      defaults: { ...only(defaults, other), ...defaultsIn(this.code, changed) },
    };
  }

  /**
   * @param {Sketch} sketch
   * @param {string[]} names The options to take from their controls.
   */
  #aimed({ options, cameras }, names) {
    const { changed } = this.options.controls;
    const camera = only(changed, (name) => CAMERA.includes(name));
    // The views share all but the camera.
    const shared = only(changed, (name) => names.includes(name) && !CAMERA.includes(name));
    return {
      options: { ...only(options, (name) => !names.includes(name)), ...shared },
      cameras: this.view === "flat" ? cameras : { ...cameras, [this.view]: camera },
    };
  }

  /**
   * @param {string} chosen
   * @param {(name: string) => boolean} offered
   */
  #list(chosen, offered) {
    for (const tab of this.#tabs) {
      tab.checked = tab.value === chosen;
      tab.disabled = !offered(tab.value);
    }
  }
}

/** Controls that are made anew only when their declarations change, so that a drag goes on. */
class Group {
  /** As Python last read them. @type {Shown[]} */
  shown = [];
  #parent;
  #onChange;
  #declared = "[]";

  /**
   * @param {HTMLElement} parent
   * @param {(names: string[]) => void} onChange Hears which controls have been set.
   */
  constructor(parent, onChange) {
    this.#parent = parent;
    this.#onChange = onChange;
    this.controls = new Controls((changes) => this.change(changes));
  }

  /** @param {Values} changes */
  change(changes) {
    this.controls.set({ ...this.controls.changed, ...changes });
    this.#onChange(Object.keys(changes));
  }

  /** Puts every control at its default, and returns their names. */
  reset() {
    this.controls.stop();
    this.controls.set({});
    return this.shown.map(({ name }) => name);
  }

  /** @param {unknown} described */
  show(described) {
    const sound = Array.isArray(described) ? described.slice(0, MOST).filter(isParam) : [];
    const declared = JSON.stringify(sound.map(({ value: _, ...param }) => param));
    this.shown = sound;
    if (declared !== this.#declared) {
      this.#declared = declared;
      this.controls = new Controls((changes) => this.change(changes), this.#parent.id);
      this.#parent.replaceChildren();
      for (const param of sound) {
        this.controls.add(this.#parent, { ...param, choices: param.choices.slice(0, MOST) });
      }
    }
    this.controls.set(Object.fromEntries(sound.map((param) => [param.name, param.value])));
  }
}

/**
 * The file's code can forge any reply.
 * @param {any} param
 * @returns {param is Shown}
 */
function isParam(param) {
  return (
    KINDS.includes(param?.kind) &&
    [param.name, param.label, param.help].every((text) => typeof text === "string") &&
    [param.default, param.value].every(isValue) &&
    Array.isArray(param.choices)
  );
}
