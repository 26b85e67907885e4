// A demo's page: its controls and its address hold the options that Python renders.

import { HeadStart } from "../runtime/head-start.js";
import { addressWriter, readAddress, toQuery } from "../ui/address.js";
import { Controls } from "../ui/controls.js";
import { element, embedded, find } from "../ui/dom.js";
import { menu } from "../ui/menu.js";
import { moved, orbit } from "../ui/orbit.js";
import { Saver } from "../ui/saver.js";
import { SizeMenu } from "../ui/size.js";
import { keepTyping } from "../ui/typing.js";
import { View } from "../ui/view.js";
import { clicks, Flight } from "./flight.js";
import { Lesson } from "./lesson.js";

/**
 * @typedef {import("../ui/controls.js").Values} Values
 * @typedef {object} Demo
 * @property {string} name
 * @property {Record<string, import("../ui/controls.js").Param[]>} groups By their element's id.
 * @property {Record<string, Values>} presets
 * @property {string | null} place The parameter among whose choices the camera flies.
 * @property {Record<string, string>} pages Each demo's address, by its name.
 * @property {import("../runtime/recipe.js").Files} headStart
 */

const CAMERA = ["yaw", "pitch", "zoom"];
const KEPT = ["width", "height", "fit", "denoise"];
const IMAGE = [...KEPT, "samples", "backend", "workers"];

/** @param {import("../main.js").Context} context */
export function mount({ main, runtime, signal }) {
  /** @type {Demo} */
  const demo = embedded(main, "#demo");
  const given = readAddress(demo.name);
  const mode = given.mode?.trim().toLowerCase();
  if (mode !== demo.name && Object.hasOwn(demo.pages, mode)) {
    return location.replace(demo.pages[mode] + location.search);
  }

  const root = find(main, ".view");
  const headStart = new HeadStart(runtime, demo.headStart);
  const view = new View(root, runtime, signal, headStart);
  const writeAddress = addressWriter(signal);
  const controls = new Controls(change);
  const size = new SizeMenu(root, signal, controls, change);
  for (const [id, params] of Object.entries(demo.groups)) {
    for (const param of params) controls.add(find(main, `#${id}`), param);
  }
  const lesson = main.querySelector(".explained") && new Lesson(main, runtime, demo.name);
  const flight = new Flight(draw, signal);
  const { place } = demo;

  /**
   * @param {Values} values
   * @param {boolean} [push] Whether Back undoes this, as it should a change of many settings.
   */
  function render(values, push = false) {
    const left = whereabouts();
    controls.set(values);
    const arrived = place && controls.value(place) !== left[place];
    if (arrived && runtime.status.phase === "ready" && "live" in root.dataset) flight.begin(left);
    writeAddress(controls.changed, { push });
    relink();
    if (Object.keys(own()).length) lesson?.withhold();
    draw();
  }

  function draw() {
    const options = { ...controls.changed, ...size.update() };
    view.render({ type: "demo", name: demo.name, options, flight: flight.state });
  }

  /** @param {Values} values All the settings at once, which a clock must not carry on from. */
  function replace(values) {
    controls.stop();
    render(values, true);
  }

  /** Ends any flight, and stops each clock at the moment on screen, which lags behind it. */
  function halt() {
    const { playing } = controls;
    if (!playing.length && !flight.state) return undefined;
    controls.stop();
    flight.end();
    const shown = /** @type {Values} */ (view.shown?.request.options ?? controls.changed);
    const moment = Object.entries(shown).filter(([name]) => playing.includes(name));
    render({ ...changed((name) => !playing.includes(name)), ...Object.fromEntries(moment) });
    return () => controls.play(playing);
  }

  /** The place that the camera is at, and its moves from there. */
  function whereabouts() {
    const names = place ? [place, ...CAMERA] : [];
    return Object.fromEntries(names.map((name) => [name, controls.value(name)]));
  }

  /** @param {number} x @param {number} y */
  function pick(x, y) {
    const request = { type: "pick", name: demo.name, options: controls.changed, x, y };
    headStart.request(request, (reply) => {
      const news = reply.type === "picked" && place && reply.choice !== controls.value(place);
      if (news && !signal.aborted) change({ [place]: reply.choice });
    });
  }

  /** @param {Values} changes */
  function change(changes) {
    /** @type {Values} */
    const values = size.merge(changes);
    // Each place has a camera of its own, which the last one's moves would spoil.
    if (place && place in changes) for (const name of CAMERA) delete values[name];
    render(values);
  }

  /** @param {(name: string) => boolean} wanted */
  function changed(wanted) {
    return Object.fromEntries(Object.entries(controls.changed).filter(([name]) => wanted(name)));
  }

  /** The playground takes the image's options in its query, and the demo's in its fragment. */
  function relink() {
    const link = find(main, ".tinker", HTMLAnchorElement);
    // The playground has other defaults for these, so the page's own are spelled out.
    const kept = KEPT.map((name) => [name, controls.value(name)]);
    const image = changed((name) => IMAGE.includes(name));
    link.search = toQuery({ ...Object.fromEntries(kept), ...image });
    link.hash = toQuery({ demo: demo.name, ...changed((name) => !IMAGE.includes(name)) });
  }

  /** The settings of the demo's file itself. */
  function own() {
    return changed((name) => !IMAGE.includes(name) && !CAMERA.includes(name));
  }

  /** @param {number | null} extent That of a flat picture, which has no camera. */
  function setFlat(extent) {
    const more = main.querySelector("details:has(#more)");
    // A step hides the controls that it does not use, which leaves room for the rest.
    if (extent && root.dataset.view !== "flat") more?.setAttribute("open", "");
    root.dataset.view = extent ? "flat" : "scene";
    const { width, height } = { ...sides(), ...size.update() };
    if (extent) lesson?.measure(extent, width / height);
  }

  function sides() {
    return { width: Number(controls.value("width")), height: Number(controls.value("height")) };
  }

  view.controls = () => [controls];
  view.halt = halt;
  view.onReply = (reply) => {
    if (reply.type !== "options") return;
    size.adopt(reply.values);
    writeAddress(controls.changed);
    relink();
    setFlat(reply.extent);
    lesson?.follow(own());
  };
  orbit(view.canvas, (move) => root.dataset.view === "flat" || change(moved(move, controls)));
  if (place) {
    clicks(view.canvas, pick);
    const click = matchMedia("(pointer: coarse)").matches ? "tap" : "click";
    find(root, ".gesture").textContent = `Drag to orbit, or ${click} something to fly there`;
  }
  find(main, ".reset").onclick = () => replace({});
  for (const [name, values] of Object.entries(demo.presets)) {
    const onclick = () => replace({ ...changed((name) => IMAGE.includes(name)), ...values });
    find(main, ".presets").append(element("button", { type: "button", onclick }, name));
  }
  const saver = new Saver(view, runtime, headStart, find(root, ".saving"), signal);
  controls.onPlay = () => {
    view.offerPause();
    if (controls.playing.length) saver.hurry();
  };
  menu(find(root, ".menu", HTMLDetailsElement), (kind) =>
    saver.save({ kind, name: demo.name, options: controls.changed }),
  );
  keepTyping(main, signal);
  render(given);
}
