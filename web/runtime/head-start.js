// Renders a demo's default picture, plain or denoised, before Python has started, with the kernel and
// the passes that tools/head_starts.py got from the same Python. Then it hands Python the request and
// the sums.

import { inflate } from "./download.js";
import { MOST_BY_DEFAULT, Pool } from "./pool.js";

// Python's download waits for the first picture, with which it would compete, but no longer.
const LEAD_MS = 2000;
// A denoised picture is all but finished after so many samples, so Python waits for those too.
const CLEAN = 16;
// A frame is not worth denoising if the last one will follow within this.
const BLINK_MS = 100;

/**
 * @typedef {import("./python.js").Request} Request
 * @typedef {import("./python.js").Listener} Listener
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

/** Stands in front of the runtime, and takes requests as that does. */
export class HeadStart {
  #runtime;
  #files;
  #failed = false;
  /** @type {Record<string, Promise<Recipe>>} */
  #recipes = {};
  /** @type {Run | undefined} */
  #run;

  /**
   * @param {import("./runtime.js").Runtime} runtime
   * @param {Files} files
   */
  constructor(runtime, files) {
    this.#runtime = runtime;
    this.#files = files;
  }

  /** Whether the picture is still this one's, and not yet Python's. */
  get running() {
    return Boolean(this.#run);
  }

  /** @param {Request} request */
  covers(request) {
    return Boolean(this.#order(request));
  }

  /**
   * @param {Request} request
   * @param {Listener} [listener]
   */
  request(request, listener = () => {}) {
    if (request.type === "demo" || request.type === "cancel") this.#end();
    const order = this.#order(request);
    if (order) this.#render(request, order, listener);
    else if (!this.#run) this.#runtime.request(request, listener);
    else if (request.type === "pause") this.#run.pause(Boolean(request.paused));
    else this.#run.deferred.push(() => this.#runtime.request(request, listener));
  }

  /**
   * What a request asks for, if it needs no Python. A denoised picture may stop early, as it is
   * meant to, and say how many workers it gets. Python judges any other value.
   * @param {Request} request
   * @returns {Order | undefined}
   */
  #order({ type, options }) {
    if (type !== "demo" || this.#failed || this.#runtime.status.phase === "ready") return undefined;
    const most = this.#files.samples;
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
   * @param {Request} request
   * @param {Order} order
   * @param {Listener} listener
   */
  async #render(request, order, listener) {
    const runtime = this.#runtime;
    const run = new Run(runtime, order, listener);
    this.#run = run;
    setTimeout(() => runtime.start(), LEAD_MS);
    this.#recipes[order.kind] ??= fetchRecipe(this.#files[order.kind], this.#files.probe);
    try {
      const begun = await run.render(this.#recipes[order.kind]);
      if (run !== this.#run) return;
      runtime.request({ ...request, ...begun }, listener);
      this.#end();
    } catch (error) {
      // Nothing is lost but time: Python draws the same picture.
      console.warn("The picture waits for Python.", error);
      this.#failed = true;
      if (run !== this.#run) return;
      this.#end();
      listener({ type: "declined" });
    }
  }

  #end() {
    const run = this.#run;
    this.#run = undefined;
    run?.close();
    for (const send of run?.deferred ?? []) send();
  }
}

/** One render, on workers of its own. */
class Run {
  /** Requests about the picture, which wait until Python has it. @type {(() => void)[]} */
  deferred = [];
  #runtime;
  #listener;
  #total;
  #pool;
  #closed = new AbortController();
  #paused = false;
  #wake = () => {};

  /**
   * @param {import("./runtime.js").Runtime} runtime
   * @param {Order} order
   * @param {Listener} listener
   */
  constructor(runtime, { samples, workers }, listener) {
    this.#total = samples;
    this.#pool = new Pool(workers);
    this.#runtime = runtime;
    this.#listener = listener;
    runtime.addEventListener("status", () => this.#wake(), { signal: this.#closed.signal });
  }

  /**
   * Takes samples until Python is ready.
   * @param {Promise<Recipe>} recipe
   * @returns {Promise<object>} The fields with which a request goes on from there.
   */
  async render(recipe) {
    /** @type {Recipe | undefined} */
    let fetched;
    const arrival = recipe.then((arrived) => {
      fetched = arrived;
    });
    while (!fetched && this.#goesOn()) await Promise.race([arrival, this.#change()]);
    if (!fetched || !this.#goesOn()) return {};

    const { sketch, picture, stops, remainder } = fetched;
    const [width, height] = picture.size;
    const total = this.#total;
    const frame = { type: "frame", width, height, total, backend: "wasm" };
    if (sketch) {
      const tiles = this.#open(sketch);
      await tiles.add(0, 1);
      await this.#show(tiles, sketch, { ...frame, samples: 0 });
    }
    const tiles = this.#open(picture);
    let samples = 0;
    for (const planned of stops) {
      const stop = total - samples <= remainder * (planned - samples) ? total : planned;
      if (this.#paused) this.#listener({ type: "paused" });
      while (this.#paused && this.#goesOn()) await this.#change();
      if (!this.#goesOn()) break;
      await tiles.add(samples, stop - samples);
      const left = (tiles.cost * (total - stop)) / (stop - samples);
      samples = stop;
      if (picture.filter && samples < total && left < BLINK_MS && !this.#paused) continue;
      await this.#show(tiles, picture, { ...frame, samples });
      if (samples === total) break;
    }
    if (samples === total) this.#listener({ type: "done" });
    while (this.#goesOn()) await this.#change();
    return { begun: { samples, paused: this.#paused }, payload: tiles.sums() };
  }

  /** @param {boolean} paused */
  pause(paused) {
    this.#paused = paused;
    this.#wake();
  }

  close() {
    this.#listener = () => {};
    this.#closed.abort();
    this.#pool.close();
    this.#wake();
  }

  #goesOn() {
    return !this.#closed.signal.aborted && this.#runtime.status.phase !== "ready";
  }

  #change() {
    return new Promise((resolve) => {
      this.#wake = () => resolve(undefined);
    });
  }

  /** @param {Stage} stage */
  #open({ plan, tiles }) {
    const workers = this.#pool.size;
    return this.#pool.open({ ...plan, workers, tile: tiles[workers - 1] });
  }

  /**
   * @param {ReturnType<Pool["open"]>} tiles
   * @param {Stage} stage
   * @param {import("./python.js").Reply & {samples: number}} frame A sketch's has none.
   */
  async #show(tiles, { size, filter, windows }, frame) {
    const payload = new ImageData(...size);
    const workers = this.#pool.size;
    if (filter) {
      await tiles.denoise(
        payload,
        { ...filter, windows: windows[workers - 1] },
        frame.samples || 1,
      );
    } else tiles.develop(payload);
    this.#listener({ ...frame, workers, payload });
    if (!filter || frame.samples >= Math.min(CLEAN, this.#total)) this.#runtime.start();
  }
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
 * @param {Kernels} kernels
 * @param {number[]} probe
 * @returns {Promise<Recipe>}
 */
async function fetchRecipe({ relaxed, plain }, probe) {
  const path = WebAssembly.validate(Uint8Array.from(probe)) ? relaxed : plain;
  const response = await fetch(new URL(`../${path}`, import.meta.url));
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
