// Bundles web/ for the browsers of package.json: node bundle.mjs ASSETS SCRATCH
//
// ASSETS gets the scripts and styles under content-hashed names, with a chunk for each dynamic
// import. SCRATCH gets entries.json, which names the entry points, guard.js, early.js,
// worker.pack and manual.css.

import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { transform } from "lightningcss";
import project from "../package.json" with { type: "json" };
import { watlas } from "./watlas.mjs";

const [outdir, scratch] = process.argv.slice(2);
const browsers = Object.entries(project.browsers);
const LONGEST_URL = 2 ** 21; // in Chromium

/**
 * `import url from "./file.js?worker"` gives that module, bundled, as a data: URL.
 * @type {import("esbuild").Plugin}
 */
const workers = {
  name: "workers",
  setup(bundler) {
    bundler.onLoad({ filter: /\.js$/ }, async (file) =>
      file.suffix === "?worker" ? { contents: await workerUrl(file.path), loader: "text" } : null,
    );
  },
};

/**
 * Rewrites newer CSS, such as light-dark(), which esbuild leaves as it is.
 * @type {import("esbuild").Plugin}
 */
const styles = {
  name: "styles",
  setup(bundler) {
    const targets = Object.fromEntries(browsers.map(([name, major]) => [name, major << 16]));
    bundler.onLoad({ filter: /\.css$/ }, async (file) => {
      const { code } = transform({ filename: file.path, code: await readFile(file.path), targets });
      return { contents: code, loader: "css" };
    });
  },
};

/** @type {import("esbuild").BuildOptions} */
const common = {
  bundle: true,
  format: "esm",
  minify: true,
  target: browsers.map(([name, major]) => `${name}${major}`),
  logLevel: "warning",
  plugins: [workers, styles, watlas],
};

/** @param {string} file */
async function workerUrl(file) {
  const name = path.basename(file);
  const { outputFiles } = await build({
    ...common,
    entryPoints: [file],
    write: false,
    loader: { ".wasm": "binary" }, // an isolated worker cannot fetch one
    // Pyodide imports these only under Node, and takes its classes' names for Python's sake.
    external: ["node:*", "ws"],
    minify: false,
    minifyWhitespace: true,
    define: { "import.meta.url": `"pyrt:/${name}"` },
    footer: { js: `//# sourceURL=${name}` },
  });
  // Only what a URL would drop or misread is escaped.
  const code = outputFiles[0].text.replace(/[%#\t\n\r]/g, encodeURIComponent);
  // Pyodide parses stack traces, whose every line would hold this whole URL. Most browsers put the
  // sourceURL in its place. WebKit leaves out the query, so the code is made that.
  const url = `data:text/javascript,/*?*/${code}`;
  if (new URL(url).href.length > LONGEST_URL) throw new Error(`${name} is too long for a URL.`);
  return url;
}

const [{ metafile }, worker] = await Promise.all([
  build({
    ...common,
    entryPoints: { main: "web/main.js", style: "web/styles/index.css" },
    entryNames: "[name]-[hash]",
    outdir,
    splitting: true,
    metafile: true,
  }),
  workerUrl("web/runtime/worker.js"),
  // It has to run in the browsers that are too old for the rest.
  build({
    ...common,
    entryPoints: ["web/guard.js"],
    format: "iife",
    target: "es2017",
    outdir: scratch,
  }),
  build({ ...common, entryPoints: ["web/early.js"], format: "iife", outdir: scratch }),
  build({ ...common, entryPoints: ["web/manual/manual.css"], outdir: scratch }),
]);

const entries = Object.entries(metafile.outputs)
  .filter(([, output]) => output.entryPoint)
  .map(([file, output]) => [output.entryPoint, path.basename(file)]);
await writeFile(path.join(scratch, "entries.json"), JSON.stringify(Object.fromEntries(entries)));
await writeFile(path.join(scratch, "worker.pack"), gzipSync(worker));
