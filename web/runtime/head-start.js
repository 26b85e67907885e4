// Renders a demo's default picture, plain or denoised, before Python has started, with the kernel and
// the passes that tools/head_starts.py got from the same Python. Then it hands Python the request and
// the sums.

import { Pool } from "./pool.js";
import { fetchRecipe, orderOf } from "./recipe.js";

// Python's download waits for the first picture, with which it would compete, but no longer.
const LEAD_MS = 2000;
// A denoised picture is all but finished after so many samples, so Python waits for those too.
const CLEAN = 16;
// A frame is not worth denoising if the last one will follow within this.
const BLINK_MS = 200;
// Tiles that a worker is given at once for a first picture, to last while the page is first painted.
const STOCK = 16;
const HOME = new URL("..", import.meta.url);

/**
 * @typedef {import("./python.js").Request} Request
 * @typedef {import("./python.js").Listener} Listener
 * @typedef {import("./recipe.js").Files} Files
 * @typedef {import("./recipe.js").Order} Order
 * @typedef {import("./recipe.js").Recipe} Recipe
 * @typedef {import("./recipe.js").Stage} Stage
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
  /** What web/early.js began for the visit's first page. */
  #early = window.early;

  /**
   * @param {import("./runtime.js").Runtime} runtime
   * @param {Files} files
   */
  constructor(runtime, files) {
    this.#runtime = runtime;
    this.#files = files;
    window.early = undefined;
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
    if (request.type === "demo" && !order) this.#takeEarly();
    if (order) this.#render(request, order, listener);
    else if (!this.#run) this.#runtime.request(request, listener);
    else if (request.type === "pause") this.#run.pause(Boolean(request.paused));
    else this.#run.deferred.push(() => this.#runtime.request(request, listener));
  }

  /**
   * What a request asks for, if it needs no Python.
   * @param {Request} request
   * @returns {Order | undefined}
   */
  #order({ type, options }) {
    if (type !== "demo" || this.#failed || this.#runtime.status.phase === "ready") return undefined;
    return orderOf(options, this.#files);
  }

  /**
   * @param {Request} request
   * @param {Order} order
   * @param {Listener} listener
   */
  async #render(request, order, listener) {
    const runtime = this.#runtime;
    const early = this.#takeEarly(order);
    const run = new Run(runtime, early?.pool ?? new Pool(order.workers), order.samples, listener);
    this.#run = run;
    setTimeout(() => runtime.start(), LEAD_MS);
    this.#recipes[order.kind] ??= early?.recipe ?? fetchRecipe(order, this.#files, HOME);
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

  /** @param {Order} [order] What was begun for another is closed. */
  #takeEarly(order) {
    const early = this.#early;
    this.#early = undefined;
    if (early?.order.kind === order?.kind && early?.order.workers === order?.workers) return early;
    early?.pool.close();
    return undefined;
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
   * @param {Pool} pool
   * @param {number} samples
   * @param {Listener} listener
   */
  constructor(runtime, pool, samples, listener) {
    this.#total = samples;
    this.#pool = pool;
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
      await tiles.add(0, 1, STOCK);
      await this.#show(tiles, sketch, { ...frame, samples: 0 });
    }
    const tiles = this.#open(picture);
    let samples = 0;
    for (const planned of stops) {
      const stop = total - samples <= remainder * (planned - samples) ? total : planned;
      if (this.#paused) this.#listener({ type: "paused" });
      while (this.#paused && this.#goesOn()) await this.#change();
      if (!this.#goesOn()) break;
      await tiles.add(samples, stop - samples, samples || sketch ? undefined : STOCK);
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
