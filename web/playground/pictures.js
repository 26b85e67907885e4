// The parameters that name an image among the sketch's files. The code's text alone says which
// they are, so that a drop works before Run.

import { declarationOf } from "./defaults.js";
import { outline } from "./outline.js";
import { defaultsIn, inForce, only } from "./sketch.js";

/** @typedef {import("./sketch.js").Sketch} Sketch */

/** @param {string} code */
function imageParams(code) {
  if (!code.includes("ImageTexture")) return [];
  const names = new Set(outline(code).defaults.map(({ name }) => name));
  return [...names].filter((name) => declarationOf(code, name).kind === "image");
}

/**
 * By parameter, the name of the file that has been chosen for it.
 * @param {Sketch} sketch
 */
function chosen(sketch) {
  const [params, values] = [imageParams(sketch.code), inForce(sketch)];
  const set = params.filter((name) => Object.hasOwn(values, name) && values[name]);
  return new Map(set.map((name) => [name, String(values[name]).replace(/.*\//, "")]));
}

/** @param {Sketch} sketch */
export function picturesInUse(sketch) {
  return [...new Set(chosen(sketch).values())];
}

/**
 * Those that the sketch does not have, as when it came in a link.
 * @param {Sketch} sketch
 */
export function lackingPictures(sketch) {
  return picturesInUse(sketch).filter((file) => !Object.hasOwn(sketch.files ?? {}, file));
}

/**
 * The values that apply. A parameter keeps its default until its picture is here.
 * @param {Sketch} sketch
 */
export function usable(sketch) {
  const [files, absent] = [chosen(sketch), lackingPictures(sketch)];
  return only(inForce(sketch), (name) => !absent.includes(files.get(name) ?? ""));
}

/**
 * The change that gives new images to the parameters, first to those that have none. An image
 * that the code or a parameter already names has its place.
 * @param {Sketch} sketch Before they join it.
 * @param {string[]} images
 */
export function withPictures(sketch, images) {
  const { code, values, defaults, files = {} } = sketch;
  const [taken, named] = [chosen(sketch), picturesInUse(sketch)];
  const free = images.filter((file) => !named.includes(file) && !code.includes(`"${file}"`));
  const isFilled = (/** @type {string} */ name) => Object.hasOwn(files, taken.get(name) ?? "");
  const params = imageParams(code)
    .filter((name) => !images.includes(taken.get(name) ?? ""))
    .sort((a, b) => Number(isFilled(a)) - Number(isFilled(b)));
  const given = Object.fromEntries(params.slice(0, free.length).map((name, k) => [name, free[k]]));
  return { values: { ...values, ...given }, defaults: { ...defaults, ...defaultsIn(code, given) } };
}

/**
 * The change that takes a file from the parameters that have it.
 * @param {Sketch} sketch
 * @param {string} file
 */
export function withoutPicture(sketch, file) {
  const files = chosen(sketch);
  const other = (/** @type {string} */ name) => files.get(name) !== file;
  return { values: only(sketch.values, other), defaults: only(sketch.defaults, other) };
}
