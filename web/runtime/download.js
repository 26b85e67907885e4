// Fetches the runtime's files for the page, since the isolated worker can reach none itself.

const STALL_SECONDS = 15;

/**
 * @typedef {{url: string, size: number}} Asset
 * @typedef {object} Manifest What the build put on the site.
 * @property {Record<Name, Asset>} files
 * @property {import("pyodide").Lockfile} lock
 * @property {Asset} trimesh Fetched only for a model. Its address is from the site's root.
 *
 * @typedef {object} Files What a worker boots from.
 * @property {string} worker Its script, with Pyodide's, as a data: URL.
 * @property {WebAssembly.Module} interpreter
 * @property {ArrayBuffer} stdlib
 * @property {ArrayBuffer} packages
 * @property {{name: string, bytes: ArrayBuffer}} wheel Still gzipped, for the worker to inflate:
 *   in the page that would hold up the first render's tiles.
 * @property {import("pyodide").Lockfile} lock
 *
 * @typedef {Exclude<keyof Files, "lock">} Name
 * @typedef {{[Key in keyof Files]: Promise<Files[Key]>}} Arrivals Booting begins with the first.
 */

/** @type {{[Key in Name]: (response: Response, name: string) => Promise<Files[Key]>}} */
const READERS = {
  worker: (response) => inflate(response).text(),
  interpreter: compile,
  stdlib: (response) => inflate(response).arrayBuffer(),
  packages: (response) => inflate(response).arrayBuffer(),
  wheel: async (response, name) => ({
    name: name.replace(/\.pack$/, ""),
    bytes: await response.arrayBuffer(),
  }),
};

export class Download {
  #manifest;
  #onProgress;
  /** The files that have come or are coming. @type {Map<Name, {loaded: number, content: Promise<any>}>} */
  #transfers = new Map();
  #attempt = new AbortController();
  /** A cache may have kept whatever went wrong. @type {RequestCache} */
  #cache = "default";
  #watchdog = 0;

  /**
   * @param {Manifest} manifest
   * @param {() => void} onProgress
   */
  constructor(manifest, onProgress) {
    this.#manifest = manifest;
    this.#onProgress = onProgress;
  }

  /** In bytes. */
  get progress() {
    return {
      loaded: [...this.#transfers.values()].reduce((sum, { loaded }) => sum + loaded, 0),
      total: Object.values(this.#manifest.files).reduce((sum, { size }) => sum + size, 0),
    };
  }

  /**
   * Every file. Those that an earlier call did not get whole are fetched again.
   * @returns {Arrivals}
   */
  files() {
    const names = /** @type {Name[]} */ (Object.keys(READERS));
    const files = names.map((name) => [
      name,
      (this.#transfers.get(name) ?? this.#begin(name)).content,
    ]);
    this.#watch();
    return { ...Object.fromEntries(files), lock: Promise.resolve(this.#manifest.lock) };
  }

  /** Forgets the files, since any of them may be why Python did not start. */
  discard() {
    this.#abort(new Error("The download was dropped."));
    this.#transfers.clear();
  }

  /** @param {Name} name */
  #begin(name) {
    const { signal } = this.#attempt;
    const count = (/** @type {number} */ bytes) => {
      transfer.loaded += bytes;
      this.#watch();
      this.#onProgress();
    };
    const options = { signal, cache: this.#cache };
    const content = fetchWhole(this.#manifest.files[name], options, count, READERS[name]).catch(
      (error) => {
        if (this.#transfers.get(name) === transfer) this.#transfers.delete(name);
        if (!signal.aborted) this.#abort(error);
        throw signal.reason;
      },
    );
    const transfer = { loaded: 0, content };
    this.#transfers.set(name, transfer);
    return transfer;
  }

  #watch() {
    clearTimeout(this.#watchdog);
    const { loaded, total } = this.progress;
    if (loaded === total) return;
    const stall = () => this.#abort(new Error(`Nothing arrived for ${STALL_SECONDS} s.`));
    this.#watchdog = setTimeout(stall, STALL_SECONDS * 1000);
  }

  /** @param {Error} reason */
  #abort(reason) {
    clearTimeout(this.#watchdog);
    this.#attempt.abort(reason);
    this.#attempt = new AbortController();
    this.#cache = "reload";
  }
}

/**
 * Reads a file as it streams in, and makes sure that it is the build's.
 * @param {Asset} file
 * @param {RequestInit} options
 * @param {(bytes: number) => void} count
 * @param {(response: Response, name: string) => Promise<unknown>} read
 */
export async function fetchWhole(file, options, count, read) {
  const name = file.url.slice(file.url.lastIndexOf("/") + 1);
  const dropped = () => Promise.reject(new Error("The connection was lost."));
  const response = await fetch(file.url, options).catch(dropped);
  if (!response.ok) throw new Error(`The server answered ${response.status} for ${name}.`);
  let size = 0;
  const counter = new WritableStream({
    write({ length }) {
      size += length;
      count(length);
    },
  });
  const [transfer, content] = await Promise.allSettled([
    response.clone().body?.pipeTo(counter),
    read(response, name),
  ]);
  if (transfer.status === "rejected") return dropped();
  if (size !== file.size) {
    throw new Error(`Something else came in place of ${name}. Does this network need a sign-in?`);
  }
  if (content.status === "fulfilled") return content.value;
  throw new Error(`This browser could not read ${name}: ${content.reason.message}`);
}

/**
 * A browser keeps the machine code of a module that it streams, which takes a third off the next
 * start. It streams only what the host labels as WebAssembly.
 * @param {Response} response
 */
async function compile(response) {
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/** @param {Response} response */
export function inflate(response) {
  return new Response(response.body?.pipeThrough(new DecompressionStream("gzip")));
}
