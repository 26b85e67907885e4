// The sketch as one Python file that gives the same picture. The page writes it from the settings
// themselves, so it is right before Run, and whatever has become of Python.

import { fromSrgb, levelsOf, toHex } from "../ui/colours.js";
import { annotationOf, declarationOf, defaultOf, isText, withDefaults } from "./defaults.js";
import { LIGHT } from "./kit.js";
import { isScene, outline } from "./outline.js";
import { picturesInUse, usable } from "./pictures.js";
import { only } from "./sketch.js";
import { lacking, shownModel } from "./staging.js";
import { isComputed, ownView, viewKeys, withView } from "./view-text.js";

/**
 * @typedef {import("./sketch.js").Sketch} Sketch
 * @typedef {import("./sketch.js").Value} Value
 * @typedef {import("./panel.js").Panel} Panel
 * @typedef {import("./defaults.js").Declaration} Declaration
 * @typedef {Record<string, (Declaration & {name: string})[]>} ViewOptions Those of each view.
 */

const COLOUR_DIGITS = 4; // enough to tell any two #rrggbb apart
const SLICE = ["plane", "extent", "offset"];
const STAGING = ["model", "parts", "up"];
// These keys of a VIEW are about the view that it names.
const OF_ONE_VIEW = ["pitch", "zoom", ...STAGING];
const FLAGS = new Map([
  ...["true", "yes", "on", "1"].map((word) => /** @type {const} */ ([word, "True"])),
  ...["false", "no", "off", "0"].map((word) => /** @type {const} */ ([word, "False"])),
]);

/**
 * @param {Sketch} sketch
 * @param {Panel} panel What Python last said, which may be of other code.
 * @param {ViewOptions} viewOptions
 * @param {string} [seed] The address's.
 */
export function tunedFile(sketch, panel, viewOptions, seed) {
  const { code } = sketch;
  const values = { ...(seed && defaultOf(code, "seed") && { seed }), ...usable(sketch) };
  /** The settings that the file cannot hold. @type {string[]} */
  const unwritten = [];
  /** @param {string} name @param {Declaration | undefined} declared @param {Value} value */
  const write = (name, declared, value) => {
    const text = declared && literal(declared, value, isText(defaultOf(code, name)));
    if (!text) unwritten.push(`${name} = ${value}`);
    return text ? [[name, text]] : [];
  };

  const literals = Object.entries(values).flatMap(([name, value]) => {
    const said = panel.params.shown.find((param) => param.name === name);
    if (!defaultOf(code, name)) return said ? write(name, undefined, value) : [];
    const same = [defaultOf, annotationOf].every((of) => of(panel.code, name) === of(code, name));
    return write(name, said && same ? said : declarationOf(code, name), value);
  });

  const { view, own } = views(sketch, panel, viewOptions);
  const camera = sketch.cameras[view] ?? (view === own ? sketch.cameras[""] : undefined);
  const chosen = { ...only(sketch.options, (name) => !(name in lacking(sketch))), ...camera };
  // The slice places the maps, whichever view is on screen. A scene has a slice of its own.
  const ofSlice = view === "scene" ? [] : viewOptions.flat.filter((p) => SLICE.includes(p.name));
  const declared = new Map([...viewOptions[view], ...ofSlice].map((p) => [p.name, p]));
  const options = Object.fromEntries(
    [...declared].flatMap(([name, p]) => (name in chosen ? write(name, p, chosen[name]) : [])),
  );

  const tuned = withDefaults(code, Object.fromEntries(literals));
  const unsure = panel.code !== code && isComputed(code) && view === sketch.view;
  const entries = viewEntries(sketch, view, view !== own || unsure, options);
  const beside = [view === "model" && shownModel(sketch), view !== "flat" && chosen.sky];
  beside.push(...picturesInUse(sketch));
  const needed = Object.keys(sketch.files ?? {}).filter((name) => beside.includes(name));
  const remarks = [
    needed.length ? `Keep ${needed.join(" and ")} beside it.` : "",
    unwritten.length ? `It could not hold these settings: ${unwritten.join(", ")}.` : "",
  ];
  return { code: withView(tuned, entries), remarks: remarks.filter(Boolean) };
}

/**
 * The view on screen, or the one that Run would show, and the file's own.
 * @param {Sketch} sketch
 * @param {Panel} panel
 * @param {ViewOptions} viewOptions
 */
function views(sketch, panel, viewOptions) {
  const { code } = sketch;
  const known = (/** @type {string} */ name) => Object.hasOwn(viewOptions, name);
  const read = panel.code === code && known(panel.ownView);
  const own = read ? panel.ownView : [ownView(code), "ball"].filter(known)[0];
  const textured = !isScene(code);
  const lacks = {
    scene: !outline(code).bound.has("scene"),
    model: !shownModel(sketch) || !textured,
  }[sketch.view];
  const offered = read ? panel.views.includes(sketch.view) : !(lacks ?? !textured);
  const fixed = !read && viewKeys(code).includes("only");
  return { own, view: known(sketch.view) && offered && !fixed ? sketch.view : own };
}

/**
 * @param {Sketch} sketch
 * @param {string} view
 * @param {boolean} turned Whether that is not the file's own.
 * @param {Record<string, string>} options As Python.
 * @returns {import("./view-text.js").Entries}
 */
function viewEntries(sketch, view, turned, options) {
  const keys = isComputed(sketch.code) ? [...OF_ONE_VIEW, "options"] : viewKeys(sketch.code);
  // The flat view has no light, and a tone map of its own.
  const shared = (/** @type {string} */ name) =>
    SLICE.includes(name) || (LIGHT.includes(name) && view !== "flat");
  const own = only(options, (name) => !shared(name) && !name.startsWith("sky"));
  const voided = OF_ONE_VIEW.filter((key) => turned && keys.includes(key));
  const text = Object.entries(own).map(([name, value]) => `"${name}": ${value}`);
  const replaced = turned && keys.includes("options");
  return {
    // An opened file that names no view goes on the user's model.
    ...((turned || (view !== "model" && shownModel(sketch))) && { name: `"${view}"` }),
    ...Object.fromEntries(voided.map((key) => [key, "None"])),
    ...(view === "model" && staging(sketch, turned, keys)),
    ...only(options, shared),
    ...(replaced ? { options: `{${text.join(", ")}}` } : text.length && { options: own }),
  };
}

/**
 * @param {Sketch} sketch
 * @param {boolean} turned
 * @param {string[]} keys Those that its VIEW has.
 * @returns {Record<string, string>}
 */
function staging(sketch, turned, keys) {
  const { model, parts, up } = sketch.options;
  const name = turned || model ? shownModel(sketch) : undefined;
  const other = name && keys.includes("model") && !sketch.code.includes(JSON.stringify(name));
  return {
    ...(other && { parts: "None", up: "None" }),
    ...(name && { model: JSON.stringify(name) }),
    ...(parts && { parts: parts === "all parts" ? "None" : JSON.stringify([parts]) }),
    ...(up && { up: JSON.stringify(up) }),
  };
}

/**
 * @param {Declaration} declared
 * @param {Value} value As a control or a link has it.
 * @param {boolean} asText Whether the default that it replaces is text.
 * @returns {string | undefined} Python, unless the parameter would refuse the value.
 */
function literal(declared, value, asText) {
  const { kind, choices = [], limited, low = 0, high = 0 } = declared;
  const text = String(value).trim().replace("−", "-");
  if (kind === "bool") return FLAGS.get(text.toLowerCase());
  if (kind === "image") return value ? JSON.stringify(String(value)) : "None";
  if (kind === "color") return colour(text, asText);
  if (kind === "choice") {
    const isNumber = choices.some((each) => typeof each === "number" && each === Number(text));
    const spelled = choices.find((each) => String(each).toLowerCase() === text.toLowerCase());
    return isNumber ? text : JSON.stringify(spelled ?? text);
  }
  const number = /^[+-]?[1-9]\d{0,2},\d{3}$|^$/.test(text) ? NaN : Number(text.replace(",", "."));
  if (!Number.isFinite(number) || (limited && (number < low || number > high))) return undefined;
  if (kind === "float") return float(number);
  return Number.isInteger(number) ? String(number) : undefined;
}

/**
 * A default keeps its form, since the file's own code may call the function and compute with it.
 * @param {string} text
 * @param {boolean} asText
 */
function colour(text, asText) {
  const levels = levelsOf(text);
  if (asText && /^#?\w+$/.test(text)) return JSON.stringify(levels ? toHex(levels) : text);
  const parts =
    levels?.map((level) => +fromSrgb(level).toPrecision(COLOUR_DIGITS)) ??
    text.split(/[\s,]+/).map(Number);
  const sound = parts.length === 3 && parts.every((part) => part >= 0 && part <= 1);
  return sound ? `(${parts.map(float).join(", ")})` : undefined;
}

/** @param {number} number */
function float(number) {
  return Number.isInteger(number) ? number.toFixed(1) : String(number);
}
