// Starts Python once, and mounts each page that the visitor goes to.

import "./polyfills.js";
import { mount as demo } from "./pages/demo.js";
import { route } from "./router.js";
import { Runtime } from "./runtime/runtime.js";
import { embedded } from "./ui/dom.js";
import { dismissMore } from "./ui/menu.js";
import { surviveHistory } from "./ui/resuming.js";

/**
 * @typedef {object} Context What a page's script is given.
 * @property {HTMLElement} main
 * @property {Runtime} runtime
 * @property {AbortSignal} signal Aborts when the visitor leaves the page.
 */

/**
 * Each page's script, by `<main data-page>`. Only its page downloads one that is imported here.
 * @type {Record<string, () => Promise<(context: Context) => unknown>>}
 */
const PAGES = {
  demo: async () => demo,
  playground: async () => (await import("./playground/page.js")).mount,
};

/** @type {import("./runtime/download.js").Manifest} */
const manifest = embedded(document, "#runtime");
const home = new URL("..", import.meta.url);
for (const file of Object.values(manifest.files)) file.url = new URL(file.url, home).href;

const runtime = new Runtime(manifest);
addEventListener("online", () => runtime.recover());
dismissMore();
surviveHistory();
route(home, async (kind) => {
  // Each page tries afresh, since the visitor may not have seen a failure on the last.
  runtime.recover();
  // A demo starts Python itself, once its first picture is up.
  if (kind !== "demo") runtime.start();
  const mount = await PAGES[kind]?.();
  return (main, signal) => mount?.({ main, runtime, signal });
});
