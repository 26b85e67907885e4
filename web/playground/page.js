// The playground: an editor, and the picture of what it holds.

import { addressWriter, readAddress } from "../ui/address.js";
import { Controls } from "../ui/controls.js";
import { element, embedded, find } from "../ui/dom.js";
import { moved, orbit } from "../ui/orbit.js";
import { SizeMenu } from "../ui/size.js";
import { keepTyping } from "../ui/typing.js";
import { View } from "../ui/view.js";
import { Desk } from "./desk.js";
import { Editor } from "./editor.js";
import { foresee } from "./foresight.js";
import { Inspector } from "./inspector.js";
import { Panel } from "./panel.js";
import { followKeyboard, steadily, uncover } from "./phone.js";
import { usable } from "./pictures.js";
import { Runner } from "./runner.js";
import { sheets } from "./sheets.js";
import { Shelf } from "./shelf.js";
import { isValues, only, toName } from "./sketch.js";
import { lacking, shownModel } from "./staging.js";
import { remark } from "./tray.js";

/**
 * @typedef {import("../ui/controls.js").Values} Values
 * @typedef {import("./desk.js").Change} Change
 * @typedef {object} Data
 * @property {import("./names.js").Api} api
 * @property {import("../ui/controls.js").Param[]} image
 * @property {import("./tuned-file.js").ViewOptions} options
 */

const TYPING_PAUSE_MS = 500;
const SLOW_MS = 500;
const STUCK_MS = 4000;
const STUCK = "No picture yet. If the code is in an endless loop, press Stop.";
const MOST_STATUS = 200;
const MOST_OUTPUT = 25_000;
const INVITATIONS = {
  example: "",
  link: "This code came in a link. Read it, then press Run.",
  draft: "Your draft is as you left it. Press Run to see it.",
  tab: "Another tab has edited this draft, and this is its code now. Press Run to see it.",
  file: "Press Run to see this file.",
};

/** @param {import("../main.js").Context} context */
export function mount({ main, runtime, signal }) {
  if (signal.aborted) return;
  /** @type {Data & import("./desk.js").Catalogue} */
  const data = embedded(main, "#playground");
  const { seed, ...address } = readAddress();
  const root = find(main, ".view");
  const name = find(main, ".name", HTMLInputElement);
  const output = find(main, ".output");
  const invitation = find(main, ".invitation");
  const hint = find(main, ".slow p");
  const frame = find(root, ".frame");
  const source = find(main, ".source");
  const original = find(main, ".original");

  const desk = new Desk(data, signal);
  const view = new View(root, runtime, signal);
  const image = new Controls(changeImage);
  const size = new SizeMenu(root, signal, image, changeImage);
  const panel = new Panel(main, change);
  const inspector = new Inspector(find(main, ".inspector"), view.canvas, runtime);
  const editor = new Editor(source, data.api, signal, {
    edit: type,
    run: runCode,
    cursor: (top) => uncover(frame, source, top),
  });
  const writeAddress = addressWriter(signal);
  const fields = () => ({
    name: `${desk.sketch.name}.py`,
    code: desk.sketch.code,
    values: usable(desk.sketch),
    view: desk.sketch.view,
    options: only(desk.sketch.options, (option) => !(option in lacking(desk.sketch))),
    cameras: desk.sketch.cameras,
    image: { ...image.changed, ...size.update() },
    seed,
    files: desk.sketch.files ?? {},
  });
  const runner = new Runner(runtime, view, signal, fields);
  const shelf = new Shelf(main, desk, runner);
  let typing = 0;
  let slow = 0;
  /** Whether the newest render has yet to show a frame. */
  let blank = true;
  /** A model that has been dropped, until Python says whether the code can show it. */
  let dropped = "";

  function run() {
    clearTimeout(typing);
    invitation.textContent = hint.textContent = "";
    runner.run();
  }

  /** Whoever runs the code, or tunes it, wants to see what it does. */
  function runCode() {
    showOriginal(false);
    run();
  }

  /** @param {boolean} wanted Whether the next render shows the model in its own materials. */
  function showOriginal(wanted) {
    runner.original = wanted;
    original.setAttribute("aria-pressed", String(wanted));
  }

  /** @param {string} words Why nothing has run. On a phone the editor's Run is out of sight. */
  function invite(words) {
    const button = element("button", { type: "button", className: "run" }, "Run");
    button.setAttribute("aria-label", "Run this code");
    button.onclick = () => {
      view.canvas.focus({ preventScroll: true });
      run();
    };
    invitation.replaceChildren(...(words ? [words, button] : []));
  }

  /** Says so if the render that has just begun is long in showing anything. */
  function watch() {
    const waiting = () => blank && view.canvas.dataset.state === "rendering";
    blank = true;
    hint.textContent = "";
    clearTimeout(slow);
    slow = setTimeout(() => {
      const doing = runner.original
        ? "Compiling the model's materials…"
        : "The code is still running…";
      if (waiting()) find(root, ".status").textContent = doing;
      if (runner.original) return;
      slow = setTimeout(() => waiting() && hint.replaceChildren(STUCK), STUCK_MS - SLOW_MS);
    }, SLOW_MS);
  }

  /** @param {Change} changes */
  function edit(changes) {
    desk.edit(changes);
    shelf.show();
    name.value = `${desk.sketch.name}.py`;
  }

  /** @param {string} code */
  function type(code) {
    edit(() => ({ code }));
    clearTimeout(typing);
    typing = setTimeout(() => runner.allowed && runCode(), TYPING_PAUSE_MS);
  }

  /** @param {Change} changes */
  function change(changes) {
    const tuning = () => JSON.stringify([desk.sketch.values, desk.sketch.view]);
    const before = tuning();
    edit(changes);
    if (tuning() !== before) showOriginal(false);
    runner.update();
  }

  /** @param {Values} changes */
  function changeImage(changes) {
    image.set(size.merge(changes));
    writeAddress({ ...image.changed, ...(seed && { seed }) });
    size.update();
    runner.update();
  }

  function explainModel() {
    const unused = dropped && !desk.sketch.code.includes(dropped);
    if (unused && !panel.views.includes("model")) {
      remark(
        `This code is a whole scene, with no texture(p) to put on ${dropped}. To see the model, ` +
          `choose a preset under Examples, or put pyrt.Mesh.load(${JSON.stringify(dropped)}) ` +
          "among the scene's shapes.",
      );
    }
    dropped = "";
  }

  shelf.onChange = (model = "") => {
    if (signal.aborted) return;
    dropped = model;
    editor.offerParts([]);
    if (!shownModel(desk.sketch)) showOriginal(false);
    if (desk.sketch.view === "model") panel.choose("model");
    if (runner.allowed) run();
  };
  desk.onProblem = (message) => {
    find(main, ".trouble").textContent = message;
  };
  desk.onOpen = (origin) => {
    const { sketch } = desk;
    clearTimeout(typing);
    dropped = "";
    showOriginal(false);
    runner.reset(sketch.files ?? {}, origin === "example" ? sketch.code : undefined);
    panel.clear(sketch);
    shelf.show();
    inspector.refresh(false);
    name.value = `${sketch.name}.py`;
    output.textContent = "";
    find(root, ".notices").replaceChildren();
    invite(INVITATIONS[origin]);
    for (const step of main.querySelectorAll(".step")) {
      step.toggleAttribute("hidden", step.getAttribute("data-after") !== sketch.name);
    }
    if (origin === "example") run();
    else view.canvas.getContext("2d")?.clearRect(0, 0, view.canvas.width, view.canvas.height);
    editor.open(sketch.code); // last, so that Python is at work meanwhile
  };

  view.controls = () => [image, panel.params.controls, panel.options.controls];
  view.onReply = (reply) => {
    if (reply.type === "image" && isValues(reply.values)) {
      watch();
      if (!runner.original) editor.unmark();
      size.adopt(reply.values);
    } else if (reply.type === "source") {
      steadily(source, () =>
        runner.original ? panel.showOptions(reply) : panel.show(reply, runner.code),
      );
      if (Array.isArray(reply.parts)) editor.offerParts(reply.parts);
      root.dataset.view = panel.view;
      if (!runner.original) explainModel();
    } else if (reply.type === "loading") {
      clearTimeout(slow); // it is the model that takes the time, and not the code
      if (hint.textContent === STUCK) hint.textContent = "";
      view.loading(String(reply.message).slice(0, MOST_STATUS), Number(reply.share) || 0);
    } else if (reply.type === "flat") {
      root.dataset.view = "flat";
    } else if (reply.type === "frame" && blank) {
      blank = false;
      hint.textContent = "";
      inspector.refresh(panel.view === "flat");
    } else if (reply.type === "print" && !runner.original) {
      output.textContent = String(reply.text).slice(0, MOST_OUTPUT);
    } else if (reply.type === "notice") {
      editor.mark(reply.line, "warning", String(reply.message));
    } else if (reply.type === "fault") {
      editor.mark(reply.line, "error", String(reply.reason));
      if (reply.spent) runner.retire();
    }
  };

  orbit(view.canvas, (move) => {
    const { controls } = panel.options;
    const extent = controls.clamp("extent", Number(controls.value("extent")) / (move.zoom ?? 1));
    const changes = panel.view === "flat" ? move.zoom && { extent } : moved(move, controls);
    if (panel.view === root.dataset.view && changes) panel.options.change(changes);
  });
  name.onchange = () => edit(() => ({ name: toName(name.value) }));
  find(source, ".run").onclick = runCode;
  original.onclick = () => {
    showOriginal(!runner.original);
    runner.update();
  };
  // An export is always of the texture, so that is what the picture behind its sheet shows.
  find(main, "#export").addEventListener("beforetoggle", ({ newState }) => {
    if (newState === "open" && runner.original) original.click();
  });
  find(main, ".stop").onclick = () => {
    clearTimeout(typing);
    runner.stop();
  };
  frame.append(original, invitation);
  find(root, ".messages").append(find(main, ".slow"));
  followKeyboard(frame, signal);
  keepTyping(main, signal);
  foresee(main, (example) => runner.prepare(example), signal);
  sheets(
    main,
    { desk, shelf, runner, panel, canvas: view.canvas, options: data.options, seed },
    signal,
  );
  for (const param of data.image) image.add(find(main, "#image"), param);
  changeImage(address);
  desk.follow();
}
