// Reads and rewrites the defaults in a texture file's text.

import { outline, spliced } from "./outline.js";

/**
 * @typedef {import("../ui/controls.js").Param} Param
 * @typedef {Pick<Param, "kind"> & Partial<Param>} Declaration
 */

const NUMBER = String.raw`-?[\d.]+(?:e-?\d+)?`;
const RANGE = new RegExp(String.raw`Range\((${NUMBER}),(${NUMBER})[,)]`);
const VECTOR = /^:(Annotated\[)?(([\w.]*\.)?Vec3|tuple)\b/;
// What `defaultOf` starts with, where the default is a name for something else.
const NAMES = /^([\p{L}_][\p{L}\p{N}_]*;)+/u;

/**
 * Text that changes when a parameter's default is edited. Empty if the file does not write one.
 * @param {string} code
 * @param {string} name
 */
export function defaultOf(code, name) {
  const file = outline(code);
  const found = file.defaults.find((argument) => argument.name === name);
  return found ? file.meaning(found.node) : "";
}

/**
 * Likewise for its annotations.
 * @param {string} code
 * @param {string} name
 */
export function annotationOf(code, name) {
  const file = outline(code);
  return file.defaults
    .flatMap((each) => (each.name === name && each.annotation ? file.meaning(each.annotation) : []))
    .join(";");
}

/**
 * Whether a default is text, or an item of a palette that holds colours as text.
 * @param {string} written As `defaultOf` gives it.
 */
export function isText(written) {
  return /^f?["']|^[\p{L}\p{N}_]+(\[|\.[^(;]*;).*["']#/u.test(written.replace(NAMES, ""));
}

/**
 * What the text alone shows of a parameter, for a file that Python has not read.
 * @param {string} code
 * @param {string} name
 * @returns {Declaration}
 */
export function declarationOf(code, name) {
  const [written, annotation] = [defaultOf(code, name), annotationOf(code, name)];
  const value = written.replace(NAMES, "");
  const [, listed] = annotation.match(/Literal\[([^\]]*)\]/) ?? [];
  if (listed !== undefined) {
    const choices = listed.split(",").map((text) => (/^["']/.test(text) ? text : Number(text)));
    return { kind: "choice", choices };
  }
  if (
    /^:(Annotated\[|Optional\[|None\|)*([\w.]*\.)?ImageTexture\b/.test(
      annotation.replace(NAMES, ""),
    )
  ) {
    if (value === "None" || isText(written)) return { kind: "image" };
  }
  if (/^(True|False)\b/.test(value)) return { kind: "bool" };
  if (isText(written) || /^(\(|([\w.]*\.)?Vec3\()[^;]*,/.test(value) || VECTOR.test(annotation)) {
    return { kind: "color" };
  }
  const isFloat =
    /[./]|\de-?\d/.test(value.replaceAll("//", "")) || /^:(Annotated\[)?float\b/.test(annotation);
  const [limited, low, high] = annotation.match(RANGE) ?? [];
  return {
    kind: isFloat ? "float" : "int",
    limited: Boolean(limited),
    low: Number(low),
    high: Number(high),
  };
}

/**
 * The file with other defaults. A name whose `defaultOf` is empty has no place to go.
 * @param {string} code
 * @param {Record<string, string>} literals Python, by parameter.
 */
export function withDefaults(code, literals) {
  const edits = outline(code)
    .defaults.filter(({ name }) => Object.hasOwn(literals, name))
    .map(({ name, node: { from, to } }) => ({ from, to, text: literals[name] }));
  return spliced(code, edits);
}
