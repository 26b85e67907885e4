/** The module, bundled, as a data: URL for `new Worker`. See tools/bundle.mjs. */
declare module "*?worker" {
  const url: string;
  export default url;
}

declare module "*.css";

/** Its bytes, in a worker. */
declare module "*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "draco3dgltf/*.js";

declare module "pyodide/pyodide.asm.mjs";

declare module "three";
declare module "three/addons/*";

interface Window {
  /** See web/early.js. */
  early?: {
    order: import("./runtime/recipe.js").Order;
    recipe: Promise<import("./runtime/recipe.js").Recipe>;
    pool: import("./runtime/pool.js").Pool;
  };
}
