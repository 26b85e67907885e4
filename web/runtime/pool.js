// Hands the tiles of a pass to the kernel workers, so that Python sleeps until the pass is over.

import kernelUrl from "./kernel.js?worker";
import { gather, scatter } from "./windows.js";

/**
 * @typedef {import("./kernel.js").Tile} Tile
 * @typedef {import("./kernel.js").Result} Result
 *
 * @typedef {object} Plan
 * @property {WebAssembly.Module} module
 * @property {Uint8Array} inputs
 * @property {import("./kernel.js").Placed[]} [buffers] The same data is the same object.
 * @property {import("./kernel.js").Layout} layout
 * @property {number} [channels] Floats to a pixel in the sums. Four by default.
 * @property {number} pixels
 * @property {number} tile Pixels to a tile.
 * @property {number} workers
 * @property {boolean} [prompt] Whether a worker has one tile at a time, so that a cancel frees it sooner.
 */

export const MOST_BY_DEFAULT = 16;
const MOST_PIXELS_KEPT = 2 ** 22;

export class Pool {
  /** How many workers a render gets unless it asks. */
  size;
  #workers;
  /**
   * The tiles of the last two pictures that closed, which in a drag are a sketch and its picture.
   * Touching fresh memory for each frame would slow that.
   * @type {Tile[][]}
   */
  #spare = [];

  /** @param {number} [size] By default, one for each core. */
  constructor(size) {
    this.size = size || Math.min(navigator.hardwareConcurrency || 1, MOST_BY_DEFAULT);
    this.#workers = Array.from({ length: this.size }, () => new KernelWorker());
  }

  /** @param {Plan} plan */
  open(plan) {
    this.#workers = this.#workers.filter((worker) => !worker.failure);
    while (this.#workers.length < plan.workers) this.#workers.push(new KernelWorker());
    return new Tiles(plan, this.#workers.slice(0, plan.workers), this.#spare);
  }

  /** Ends the workers. A pass under way never finishes. */
  close() {
    for (const worker of this.#workers.splice(0)) worker.terminate();
  }
}

/** One picture's running sums, which travel to a worker and back without being copied. */
class Tiles {
  #plan;
  #workers;
  #spare;
  /** @type {Result[]} */
  #results = [];
  /** @type {Result[]} */
  #waiting = [];
  /** @type {import("./windows.js").Window[]} */
  #windows = [];

  /**
   * @param {Plan} plan
   * @param {KernelWorker[]} workers
   * @param {Tile[][]} spare Their contents do not matter: the first sample overwrites them.
   */
  constructor(plan, workers, spare) {
    this.#spare = spare;
    this.#plan = plan;
    this.#workers = workers;
    const unused = spare.flat().length;
    for (let first = 0; first < plan.pixels; first += plan.tile) {
      const pixels = Math.min(plan.tile, plan.pixels - first);
      const size = 4 * (plan.channels ?? 4) * pixels;
      const fits = (/** @type {Tile} */ t) =>
        t.bytes.length === 4 * pixels && t.sums.length === size;
      const old = spare.find((tiles) => tiles.some(fits));
      const [reused] = old?.splice(old.findIndex(fits), 1) ?? [];
      const sums = reused?.sums ?? new Uint8Array(size);
      const tile = { first, sums, bytes: reused?.bytes ?? new Uint8Array(4 * pixels) };
      this.#results.push({ tile, faults: 0, cost: 0 });
    }
    // If none fitted, the size has changed, and they would only hold memory.
    if (spare.flat().length === unused) spare.length = 0;
  }

  /**
   * @param {number} firstSample
   * @param {number} samples
   * @param {number} [ahead] How many tiles a worker is given at a time. With two, it has the next at
   *   hand while the last travels back.
   * @returns {Promise<number>} Fault bits.
   */
  async add(firstSample, samples, ahead = this.#plan.prompt ? 1 : 2) {
    // The dearest tiles go first, so that the workers finish together.
    this.#waiting = this.#results.toSorted((a, b) => a.cost - b.cost);
    const feed = async (/** @type {KernelWorker} */ worker) => {
      for (let last = this.#waiting.pop(); last; last = this.#waiting.pop()) {
        Object.assign(last, await worker.run(this.#plan, last.tile, firstSample, samples));
      }
    };
    const turns = Array.from({ length: ahead }, () => this.#workers);
    await Promise.all(turns.flat().map(feed));
    return this.#results.reduce((faults, result) => faults | result.faults, 0);
  }

  /** The milliseconds that the last pass would take again. Its median tile waited for no compiler. */
  get cost() {
    const costs = this.#results.map(({ cost }) => cost).sort((a, b) => a - b);
    return (costs[costs.length >> 1] * costs.length) / this.#workers.length;
  }

  /** @param {ImageData} image */
  develop(image) {
    for (const { tile } of this.#results) image.data.set(tile.bytes, 4 * tile.first);
  }

  /**
   * As `develop`, through the denoiser.
   * @param {ImageData} image
   * @param {import("./windows.js").Filter} filter
   * @param {number} samples
   */
  async denoise(image, filter, samples) {
    const size = 4 * (this.#plan.channels ?? 4);
    this.#windows = [...filter.windows];
    const feed = async (/** @type {KernelWorker} */ worker) => {
      for (let window = this.#windows.pop(); window; window = this.#windows.pop()) {
        const part = gather(this.sums(), image.width, size, window, filter.border, worker.room);
        const bytes = await worker.denoise(filter, { ...part, samples });
        scatter(bytes, image, window, filter.border);
        worker.room = bytes.buffer;
      }
    };
    await Promise.all(this.#workers.map(feed));
  }

  /** Each tile's sums, in order, to read or to write. */
  sums() {
    return this.#results.map(({ tile }) => tile.sums);
  }

  close() {
    // A tile that is away at a worker has no length here.
    const home = this.#results.map(({ tile }) => tile).filter(({ bytes }) => bytes.length);
    if (home.length && this.#plan.pixels <= MOST_PIXELS_KEPT) {
      this.#spare.unshift(home);
      this.#spare.splice(2);
    }
    this.#results = [];
    this.#waiting = [];
    this.#windows = [];
  }
}

class KernelWorker {
  #worker = new Worker(kernelUrl, { type: "module", name: "kernel" });
  /** @type {PromiseWithResolvers<any>[]} */
  #promised = [];
  /** What the worker has loaded. @type {Plan | undefined} */
  #plan;
  /** @type {WebAssembly.Module | undefined} */
  #denoiser;
  /** The last window's memory. It has no length while it is away. @type {ArrayBuffer | undefined} */
  room;
  /** @type {Error | undefined} */
  failure;

  constructor() {
    this.#worker.onmessage = ({ data }) => this.#promised.shift()?.resolve(data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.failure = new Error(`A kernel worker failed. ${event.message ?? ""}`);
      this.#worker.terminate();
      for (const { reject } of this.#promised.splice(0)) reject(this.failure);
    };
  }

  terminate() {
    this.#worker.terminate();
  }

  /**
   * @param {Plan} plan
   * @param {Tile} tile
   * @param {number} firstSample
   * @param {number} samples
   * @returns {Promise<Result>}
   */
  run(plan, tile, firstSample, samples) {
    const module = plan.module === this.#plan?.module ? undefined : plan.module;
    const inputs = plan === this.#plan ? undefined : plan.inputs;
    const held = (module ? undefined : this.#plan?.buffers) ?? [];
    const buffers = plan.buffers?.filter(
      (a) => !held.some((b) => a.at === b.at && a.data === b.data),
    );
    this.#plan = plan;
    const task = { module, inputs, buffers, layout: plan.layout, tile, firstSample, samples };
    return this.#ask(task, [tile.sums.buffer, tile.bytes.buffer]);
  }

  /**
   * @param {import("./windows.js").Filter} filter
   * @param {Omit<import("./kernel.js").FilterTask, "layout" | "inputs">} task
   * @returns {Promise<Uint8Array<ArrayBuffer>>}
   */
  denoise(filter, task) {
    const module = filter.module === this.#denoiser ? undefined : filter.module;
    this.#denoiser = filter.module;
    const { inputs, layout } = filter;
    return this.#ask({ ...task, module, inputs, layout }, [task.sums.buffer]);
  }

  /**
   * @param {object} task
   * @param {Transferable[]} transfer
   */
  #ask(task, transfer) {
    if (this.failure) return Promise.reject(this.failure);
    this.#worker.postMessage(task, transfer);
    const result = Promise.withResolvers();
    this.#promised.push(result);
    return result.promise;
  }
}
