// The export sheet.

import { LAST_REPLIES } from "../runtime/python.js";
import { find, saveFile } from "../ui/dom.js";
import { tilePreview } from "./tile.js";
import { makeRoom, Row } from "./tray.js";
import { tunedFile } from "./tuned-file.js";

/**
 * @typedef {object} Parts
 * @property {import("./desk.js").Desk} desk
 * @property {import("./runner.js").Runner} runner
 * @property {import("./panel.js").Panel} panel
 * @property {HTMLCanvasElement} canvas
 * @property {import("./tuned-file.js").ViewOptions} options
 * @property {string} [seed] The address's.
 */

/** Each is a .zip. */
const SETS = ["all", "godot", "unity", "unreal", "blender", "materialx"];
/** What every texture has. */
const PLAIN_MAPS = ["color", "height", "normal"];
/** How the names of all files but maps end. Python, which runs a stranger's code, chooses none. */
const ENDINGS = new Map([
  ["render", ".png"],
  ...SETS.map((kind) => /** @type {const} */ ([kind, `_${kind}.zip`])),
  ["gltf", ".glb"],
  ["glsl", ".glsl"],
  ["wgsl", ".wgsl"],
  ["wgsl-buffer", "_buffer.wgsl"],
  ["godot-shader", ".gdshader"],
  ["osl", ".osl"],
  ["hlsl", ".hlsl"],
  ["hlsl-unreal", ".ush"],
  ["threejs", ".js"],
  ["threejs-lit", "_lit.js"],
]);
const UNWRAPS = new Map([
  ["new", true],
  ["own", false],
]);
const LONGER_SIDE = 1920; // of a render
const DOUBLE_TAP_MS = 500;
// Safari does not tell how much memory there is, so a device with no mouse is taken to have little.
const PHONE = "(any-hover: none)";

/**
 * @param {HTMLElement} sheet
 * @param {Parts} parts
 * @returns {() => void} To call as the sheet opens.
 */
export function exporting(sheet, { desk, runner, panel, canvas, options, seed }) {
  const maps = find(sheet, ".maps");
  const mapSize = find(maps, "input", HTMLInputElement);
  const renderSize = find(sheet, "[name=size]", HTMLInputElement);
  const showTile = tilePreview(find(sheet, ".tile"), mapSize, runner);
  /** The exports that are under way, or began a moment ago. @type {Set<string>} */
  const ordered = new Set();

  /** @param {unknown[]} kinds */
  function offer(kinds) {
    for (const button of maps.querySelectorAll("button")) {
      button.hidden = !kinds.includes(button.value);
    }
    find(sheet, ".sets").hidden = !kinds.length;
  }

  /** @param {HTMLButtonElement} button */
  async function order(button) {
    const own = button.closest("fieldset")?.querySelector("[type=text]");
    const tiling = button.closest(".sets") ? "tiles" : "seamless";
    const fields = {
      action: "export",
      kind: button.value,
      size: (own instanceof HTMLInputElement ? own : mapSize).value,
      seamless: find(sheet, `[name=${tiling}]`, HTMLInputElement).checked,
      unwrap: UNWRAPS.get(find(sheet, "[name=unwrap]", HTMLSelectElement).value),
      stem: desk.sketch.name,
      phone: matchMedia(PHONE).matches,
    };
    const key = JSON.stringify([fields, desk.sketch, runner.allowed]);
    if (ordered.has(key)) return;
    ordered.add(key);
    makeRoom(button);
    const moment = new Promise((resolve) => setTimeout(resolve, DOUBLE_TAP_MS));
    await Promise.all([moment, fields.kind === "py" ? writePython() : make(fields, runner)]);
    ordered.delete(key);
  }

  function writePython() {
    const name = `${desk.sketch.name}.py`;
    const { code, remarks } = tunedFile(desk.sketch, panel, options, seed);
    saveFile(name, code);
    new Row(`Making ${name}`).end([`Saved ${name}.`, ...remarks].join(" "), remarks.length > 0);
  }

  sheet.addEventListener("click", ({ target, detail }) => {
    // The first click of a double click makes the sheet grow, so the second may meet any button.
    if (!(target instanceof HTMLButtonElement) || detail > 1) return;
    if (target.closest("fieldset")) order(target);
  });

  /** Whether the sheet is still to learn what the code has to export. */
  let waiting = false;
  /** The code whose maps are on offer. */
  let surveyed = "";

  function refresh() {
    const view = panel.view || desk.sketch.view;
    sheet.classList.toggle("on-model", view === "model");
    sheet.classList.toggle("on-globe", panel.globe || (!panel.view && view === "planet"));
    if (renderSize.value === renderSize.defaultValue) {
      const scale = LONGER_SIDE / Math.max(canvas.width, canvas.height);
      const sides = [canvas.width, canvas.height].map((side) => Math.round(side * scale) || 1);
      // A picture that is fitted to the window is 16:9 but for rounding.
      const isWide = Math.abs(sides[1] / sides[0] - 9 / 16) < 0.005;
      renderSize.value = renderSize.defaultValue = isWide ? "1920×1080" : sides.join("×");
    }
    if (surveyed !== desk.sketch.code) offer(PLAIN_MAPS);
    waiting = !panel.view || panel.code !== desk.sketch.code; // code that has not run may never end
    if (!waiting) {
      const { code } = desk.sketch;
      runner.ask({ action: "maps" }, (reply) => {
        if (reply.type !== "maps" || !Array.isArray(reply.kinds)) return;
        surveyed = code;
        offer(reply.kinds);
      });
    }
    showTile(!waiting && panel.view !== "model" && !panel.globe);
  }

  panel.onShow = () => waiting && sheet.matches(":popover-open") && refresh();
  return refresh;
}

/**
 * @param {{kind: string, stem: string}} fields
 * @param {import("./runner.js").Runner} runner
 * @returns {Promise<void>} Once it has ended, in any way.
 */
function make(fields, runner) {
  let name = fields.stem + (ENDINGS.get(fields.kind) ?? `_${fields.kind}.png`);
  const row = new Row(`Making ${name}`);
  /** @type {Set<string>} */
  const notices = new Set();
  let saved = false;
  return new Promise((resolve) => {
    /** @type {import("../runtime/python.js").Listener} */
    const hear = (reply) => {
      if (reply.type === "progress") row.advance(reply.share);
      else if (reply.type === "loading") row.say(`Making ${name}: ${reply.message}`);
      else if (reply.type === "notice") notices.add(String(reply.message));
      else if (reply.type === "file" && !saved) {
        saved = true;
        if (reply.zipped) name = `${fields.stem}_${fields.kind}.zip`;
        saveFile(name, reply.payload);
      }
      if (!LAST_REPLIES.has(reply.type)) return;
      const why = reply.message ?? (row.stopped.aborted ? "Stopped." : "Python was stopped.");
      const outcome = saved ? `Saved ${name}.` : `${name} was not made. ${why}`;
      row.end([outcome, ...notices].join(" "), !saved || notices.size > 0);
      resolve();
    };
    runner.work(fields, hear, row.stopped);
  });
}
