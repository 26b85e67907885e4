// Says which of a demo's prebuilt kernels its options ask for, and fetches that.

import { inflate } from "./download.js";
import { MOST_BY_DEFAULT } from "./pool.js";

/**
 * @typedef {{relaxed: string, plain: string}} Kernels
 * @typedef {{usual: Kernels, denoised: Kernels, probe: number[], samples: number}} Files
 * @typedef {{kind: "usual" | "denoised", samples: number, workers: number}} Order
 *
 * @typedef {object} Stage
 * @property {[number, number]} size
 * @property {Omit<import("./pool.js").Plan, "tile" | "workers">} plan
 * @property {number[]} tiles The size of a tile for one worker, for two, and so on.
 * @property {Omit<import("./windows.js").Filter, "windows"> | null} filter
 * @property {import("./windows.js").Window[][]} windows The filter's, likewise for each pool.
 *
 * @typedef {object} Recipe
 * @property {Stage | null} sketch A coarse first picture.
 * @property {Stage} picture
 * @property {number[]} stops How many samples there are after each pass.
 * @property {number} remainder A last pass may be this many times the planned one.
 */

/**
 * What the options ask for, if that needs no Python. A denoised picture may stop early, as it is
 * meant to, and say how many workers it gets. Python judges any other value.
 * @param {unknown} options
 * @param {Files} files
 * @returns {Order | undefined}
 */
export function orderOf(options, { samples: most }) {
  if (!Object.keys(options ?? {}).length) return { kind: "usual", samples: most, workers: 0 };
  const { denoise, samples = most, workers = 0, ...others } = Object(options);
  const covered =
    String(denoise) === "true" &&
    isWhole(samples, 1, most) &&
    isWhole(workers, 0, MOST_BY_DEFAULT) &&
    !Object.keys(others).length;
  if (!covered) return undefined;
  return { kind: "denoised", samples: Number(samples), workers: Number(workers) };
}

/**
 * @param {unknown} value A number, or its text from the address.
 * @param {number} least
 * @param {number} most
 */
function isWhole(value, least, most) {
  return /^\d+$/.test(String(value)) && Number(value) >= least && Number(value) <= most;
}

/**
 * @param {Order} order
 * @param {Files} files
 * @param {URL} home The site's root.
 * @returns {Promise<Recipe>}
 */
export async function fetchRecipe({ kind }, files, home) {
  const simd = WebAssembly.validate(Uint8Array.from(files.probe)) ? "relaxed" : "plain";
  const response = await fetch(new URL(files[kind][simd], home));
  const pack = new Uint8Array(await inflate(response).arrayBuffer());
  const start = pack.indexOf("\n".charCodeAt(0)) + 1;
  const recipe = JSON.parse(new TextDecoder().decode(pack.subarray(0, start)), (_, value) =>
    value?.spans ? join(pack.subarray(start), value.spans) : value,
  );
  const { sketch, picture } = recipe;
  const parts = [sketch?.plan, picture.plan, picture.filter].filter(Boolean);
  const modules = await Promise.all(parts.map((part) => WebAssembly.compile(part.module)));
  for (const [k, part] of parts.entries()) part.module = modules[k];
  if (sketch) sketch.filter = picture.filter;
  return recipe;
}

/**
 * @param {Uint8Array} bytes
 * @param {[number, number][]} spans
 */
function join(bytes, spans) {
  const joined = new Uint8Array(spans.reduce((sum, [start, stop]) => sum + stop - start, 0));
  let at = 0;
  for (const [start, stop] of spans) {
    joined.set(bytes.subarray(start, stop), at);
    at += stop - start;
  }
  return joined;
}
