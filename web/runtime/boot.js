// Starts Pyodide, inside the worker, from the bytes that the page posts.

// They are bundled, because in a data: worker WebKit can import no module but a data: one.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { inflate } from "./download.js";

// Pyodide insists on an address for its files. Nothing is ever requested from this one.
const NOWHERE = "pyrt:/runtime/";

// Pyodide garbles strings that lie past 2 GiB, so that Python could not even say it had run out.
const HEAP_BYTES = 2 ** 31;
const PAGE_BYTES = 2 ** 16;
const LONGEST_TRACE = 10_000;

/** @typedef {import("./download.js").Files} Files */

/**
 * @param {<Name extends keyof Files>(name: Name) => Promise<Files[Name]>} file Waits for one.
 * @returns {Promise<import("pyodide").PyodideAPI>} Pyodide, with pyrt installed.
 */
export async function boot(file) {
  limitHeap();
  // Pyodide would take minutes to parse a trace that quotes this worker's URL. See bundle.mjs.
  if ((new Error().stack?.length ?? 0) > LONGEST_TRACE) Reflect.set(Error, "stackTraceLimit", 0);
  const lock = await file("lock");
  const [major, minor] = lock.info.python.split(".");
  const library = `/lib/python${major}.${minor}`;

  const pyodide = await withInterpreter(await file("interpreter"), () =>
    loadPyodide({
      indexURL: NOWHERE,
      packageBaseUrl: NOWHERE,
      lockFileContents: lock,
      createPyodideModule,
      env: { PYTHONPATH: library },
      fsInit: async (fs) => {
        unpack(await file("stdlib"), fs, library);
      },
    }),
  );

  // Imports make many objects and no garbage. pyrt.browser.server turns collection on again.
  pyodide.pyimport("gc").disable();
  unpack(await file("packages"), pyodide.FS, `${library}/site-packages`);
  pyodide.pyimport("importlib").invalidate_caches();
  const { name, bytes } = await file("wheel");
  const pack = await inflate(new Response(bytes)).arrayBuffer();
  const wheel = unpack(pack, pyodide.FS, `${library}/site-packages`); // its bytecode comes first
  pyodide.FS.writeFile(`/tmp/${name}`, wheel, { canOwn: true });
  await pyodide.pyimport("micropip").install.callKwargs(`emfs:/tmp/${name}`, { deps: false });
  return pyodide;
}

/** Python sees the refusal as a MemoryError. */
function limitHeap() {
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * PAGE_BYTES > HEAP_BYTES) throw new RangeError("Heap full");
    return grow.call(this, pages);
  };
}

/**
 * Pyodide has no option for a module that is compiled already, so the two calls with which it
 * would fetch and compile one are answered here. Its zip of the standard library comes out empty.
 * @template T
 * @param {WebAssembly.Module} module
 * @param {() => Promise<T>} load
 */
async function withInterpreter(module, load) {
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;
  globalThis.fetch = async () => new Response();
  // Pyodide only logs a failure to instantiate, such as a lack of memory, and then waits for ever.
  const failure = Promise.withResolvers();
  WebAssembly.instantiateStreaming = async (_, imports) => {
    const instance = WebAssembly.instantiate(module, imports);
    instance.catch(failure.reject);
    return { module, instance: await instance };
  };
  try {
    return /** @type {T} */ (await Promise.race([load(), failure.promise]));
  } finally {
    globalThis.fetch = fetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}

/**
 * Mounts a pack that tools/runtime.py writes, without copying it.
 * @param {ArrayBuffer} pack
 * @param {import("pyodide").PyodideAPI["FS"]} fs
 * @param {string} folder
 * @returns {Uint8Array} What follows its files.
 */
function unpack(pack, fs, folder) {
  const bytes = new Uint8Array(pack);
  let offset = bytes.indexOf("\n".charCodeAt(0)) + 1;
  for (const [name, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset)))) {
    const path = `${folder}/${name}`;
    fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    fs.writeFile(path, bytes.subarray(offset, offset + size), { canOwn: true });
    offset += size;
  }
  return bytes.subarray(offset);
}
