// How a sketch uses its files: which model is on show, how each model is turned, and the sky.

import { picturesInUse, withoutPicture } from "./pictures.js";
import { only } from "./sketch.js";
import { ownModel } from "./view-text.js";

/**
 * @typedef {import("./sketch.js").Sketch} Sketch
 * @typedef {import("./sketch.js").Values} Values
 */

export const MODEL = /\.(glb|gltf|obj|stl|ply)$/i;
// No model names one of these.
const UNNAMED = /\.(glb|gltf|obj|stl|ply|exr|hdr|np[yz])$/i;
const OF_A_MODEL = ["parts", "up"];

/**
 * The file that the Model view shows.
 * @param {Sketch} sketch
 */
export function shownModel({ code, files = {}, options }) {
  const models = Object.keys(files).filter((name) => MODEL.test(name));
  const chosen = models.find((name) => name === options.model);
  return chosen ?? models.find((name) => name === ownModel(code)) ?? models.at(-1);
}

/**
 * Each model's axis, parts and camera, where it has any. A link holds only those of the one on
 * show, so they lie among the sketch's options and cameras.
 * @param {Sketch} sketch
 * @returns {Record<string, Values>}
 */
export function modelSettings(sketch) {
  const shown = shownModel(sketch);
  const all = { ...sketch.models, ...(shown && { [shown]: settingsOnShow(sketch) }) };
  return only(all, (name) => Object.keys(all[name]).length > 0);
}

/** @param {Sketch} sketch */
function settingsOnShow({ options, cameras }) {
  return { ...only(options, (name) => OF_A_MODEL.includes(name)), ...cameras.model };
}

/**
 * The change that makes a file the model on show, as it was last set. The first model of a link
 * that came without its own gets the sender's settings.
 * @param {Sketch} sketch Before that file joins it, if it is new.
 * @param {string} model
 */
export function withModel(sketch, model) {
  const models = modelSettings(sketch);
  const awaited = !shownModel(sketch) && (sketch.view === "model" || "model" in sketch.options);
  const settings = awaited ? settingsOnShow(sketch) : (models[model] ?? {});
  const isOption = (/** @type {string} */ name) => OF_A_MODEL.includes(name);
  return {
    models: only(models, (name) => name !== model),
    options: {
      ...only(sketch.options, (name) => !isOption(name)),
      ...only(settings, isOption),
      model,
    },
    cameras: { ...sketch.cameras, model: only(settings, (name) => !isOption(name)) },
  };
}

/**
 * The change that removes a file, and every choice of it.
 * @param {Sketch} sketch
 * @param {string} file
 * @returns {Sketch}
 */
export function withoutFile(sketch, file) {
  const other = (/** @type {string} */ name) => name !== file;
  const wasShown = shownModel(sketch) === file;
  const gone = [...(sketch.options.sky === file ? ["sky"] : []), ...(wasShown ? ["model"] : [])];
  if (wasShown) gone.push(...OF_A_MODEL);
  const rest = {
    ...sketch,
    ...withoutPicture(sketch, file),
    files: only(sketch.files ?? {}, other),
    models: only(sketch.models ?? {}, other),
    options: only(sketch.options, (name) => !gone.includes(name)),
    cameras: only(sketch.cameras, (view) => !(wasShown && view === "model")),
  };
  if (!wasShown) return rest;
  const next = shownModel(rest);
  if (!next) return { ...rest, view: rest.view === "model" ? "" : rest.view };
  return { ...rest, ...withModel({ ...rest, files: {}, view: "" }, next) };
}

/**
 * The files that the sketch chooses and does not have, as when it came in a link.
 * @param {Sketch} sketch
 * @returns {{model?: string, sky?: string}}
 */
export function lacking(sketch) {
  const { view, options, files = {} } = sketch;
  const sky = String(options.sky).replace(/.*\//, "");
  return {
    ...(view === "model" && !shownModel(sketch) && { model: String(options.model ?? "") }),
    ...(sky.includes(".") && !Object.hasOwn(files, sky) && { sky }),
  };
}

/**
 * The files that the picture is seen to need.
 * @param {Sketch} sketch
 */
export function filesInUse(sketch) {
  const { code, view, options, files = {} } = sketch;
  const chosen = [view === "model" && shownModel(sketch), options.sky, ...picturesInUse(sketch)];
  const used = Object.keys(files).filter((name) => chosen.includes(name) || code.includes(name));
  // These formats keep their materials and buffers in other files, which only they can name.
  const isSpread = used.some((name) => /\.(obj|gltf)$/i.test(name));
  const companions = Object.keys(files).filter((name) => isSpread && !UNNAMED.test(name));
  return [...new Set([...used, ...companions])];
}
