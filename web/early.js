// Written into the head of a demo's page, so that its kernel and its workers are ready by the time
// that the page's scripts and styles have come. web/runtime/head-start.js takes them over.

import { Pool } from "./runtime/pool.js";
import { fetchRecipe, orderOf } from "./runtime/recipe.js";

const { dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
const files = JSON.parse(String(dataset.files));
const order = orderOf(Object.fromEntries(new URLSearchParams(location.search)), files);

if (order && location.protocol !== "file:") {
  const recipe = fetchRecipe(order, files, new URL(String(dataset.root), location.href));
  recipe.catch(() => {}); // The head start deals with a failure.
  window.early = { order, recipe, pool: new Pool(order.workers) };
}
