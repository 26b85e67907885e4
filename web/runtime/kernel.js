// A worker with no Python: it runs the module that pyrt.backends.wasm printed, a tile at a time,
// and that of pyrt.backends.denoiser, a window at a time.

/**
 * @typedef {{inputs: number, sums: number, bytes: number}} Layout Addresses in a module's memory.
 * @typedef {{at: number, data: Uint8Array}} Placed A buffer, and its address.
 * @typedef {{first: number, sums: Uint8Array, bytes: Uint8Array}} Tile
 *
 * @typedef {object} Task
 * @property {WebAssembly.Module} [module] Given when it changes.
 * @property {Uint8Array} [inputs] Likewise.
 * @property {Placed[]} [buffers] Those that this worker's instance does not hold yet.
 * @property {Layout} layout
 * @property {Tile} tile
 * @property {number} firstSample
 * @property {number} samples
 *
 * @typedef {{tile: Tile, faults: number, cost: number}} Result
 *
 * @typedef {object} FilterTask Its answer is `sums` again, which then begins with the RGBA bytes.
 * @property {WebAssembly.Module} [module] Given when it changes.
 * @property {Uint8Array} inputs
 * @property {{inputs: number, sums: number, result: number}} layout
 * @property {Uint8Array<ArrayBuffer>} sums
 * @property {number} pixels
 * @property {number} rowLength
 * @property {number} samples
 */

const PAGE = 65536;

/** @type {any} */
let kernel;
/** @type {any} */
let denoiser;

/** @param {Placed} buffer */
function upload({ at, data }) {
  const missing = at + data.length - kernel.memory.buffer.byteLength;
  if (missing > 0) kernel.memory.grow(Math.ceil(missing / PAGE));
  new Uint8Array(kernel.memory.buffer).set(data, at);
}

/** @param {MessageEvent<Task | FilterTask>} event */
self.onmessage = ({ data }) => ("tile" in data ? render(data) : denoise(data));

/** @param {FilterTask} task */
function denoise({ module, inputs, layout, sums, pixels, rowLength, samples }) {
  if (module) denoiser = new WebAssembly.Instance(module).exports;
  const memory = new Uint8Array(denoiser.memory.buffer);
  memory.set(inputs, layout.inputs);
  memory.set(sums, layout.sums);
  denoiser.denoise(pixels, rowLength, samples, samples);
  sums.set(memory.subarray(layout.result, layout.result + 4 * pixels));
  postMessage(sums, { transfer: [sums.buffer] });
}

/** @param {Task} task */
function render({ module, inputs, buffers, layout, tile, firstSample, samples }) {
  if (module) kernel = new WebAssembly.Instance(module).exports;
  buffers?.forEach(upload);
  const memory = new Uint8Array(kernel.memory.buffer);
  if (inputs) memory.set(inputs, layout.inputs);

  const began = performance.now();
  const pixels = tile.bytes.length / 4;
  if (firstSample) memory.set(tile.sums, layout.sums);
  else memory.fill(0, layout.sums, layout.sums + tile.sums.length);
  const faults = kernel.render(tile.first, pixels, firstSample, samples);
  tile.sums.set(memory.subarray(layout.sums, layout.sums + tile.sums.length));
  // A kernel whose picture goes through the denoiser has no `develop`.
  if (kernel.develop) {
    kernel.develop(pixels, firstSample + samples);
    tile.bytes.set(memory.subarray(layout.bytes, layout.bytes + tile.bytes.length));
  }

  const transfer = [tile.sums.buffer, tile.bytes.buffer];
  postMessage({ tile, faults, cost: performance.now() - began }, { transfer });
}
