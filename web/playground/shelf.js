// The open sketch's files: adding and removing them, and their list.

import { element, find } from "../ui/dom.js";
import { openDrafts } from "./archive.js";
import { IMAGE, takeIn } from "./intake.js";
import { readKit, updateKit, withKit } from "./kit.js";
import { lackingPictures, withPictures } from "./pictures.js";
import { toSketch } from "./sketch.js";
import { lacking, MODEL, withModel, withoutFile } from "./staging.js";
import * as store from "./store.js";
import { Row, remark } from "./tray.js";

/** How code reads a file, by the ending of its name. @type {[RegExp, string][]} */
const READERS = [
  [/\.(exr|hdr)$/i, "pyrt.Environment"],
  [/\.(png|jpe?g|webp|tga|gif|bmp)$/i, "pyrt.ImageTexture"],
  [MODEL, "pyrt.Mesh.load"],
  [/\.np[yz]$/i, "np.load"],
];
// Some browsers and mail programs add the second ending.
const DRAFTS = /\.pyrt(\.zip)?$/i;

export class Shelf {
  /** Hears that the files have changed, and the model that came, if any. @type {(model?: string) => void} */
  onChange = () => {};
  #list;
  #lacking;
  #apart;
  #desk;
  #runner;
  #shown = "";
  /** Drops are taken one at a time, so that no sweep meets a file that is yet to be named. */
  #queue = Promise.resolve();

  /**
   * @param {HTMLElement} main
   * @param {import("./desk.js").Desk} desk
   * @param {import("./runner.js").Runner} runner
   */
  constructor(main, desk, runner) {
    this.#list = find(main, ".files");
    this.#lacking = find(main, ".lacking");
    this.#apart = find(main, ".apart");
    this.#desk = desk;
    this.#runner = runner;
  }

  /** Each file's id, by name. */
  get files() {
    return this.#desk.sketch.files ?? {};
  }

  /**
   * Opens the saved drafts and the .py file among these, and adds the rest to the open sketch.
   * @param {File[]} given
   */
  take(given) {
    const saved = given.filter(({ name }) => DRAFTS.test(name));
    const [code, ...modules] = given.filter(({ name }) => /\.py$/i.test(name));
    const others = given.filter((file) => ![code, ...modules, ...saved].includes(file));
    let { opened } = this.#desk;
    this.#enqueue(async () => {
      for (const file of saved) {
        if (await openDrafts(file, this.#desk)) {
          opened = this.#desk.opened;
        }
      }
      if (code && !(await this.#desk.openFile(code))) return;
      for (const { name } of modules) remark(`${name} was not opened: a draft has one .py file.`);
      if (others.length) await this.#add(others, opened);
    });
  }

  /** Frees the room of the files that nothing names any more. */
  sweep() {
    this.#enqueue(() => store.sweep(() => Object.values({ ...readKit().files, ...this.files })));
  }

  /** Lists the open sketch's files, and says which it lacks. */
  show() {
    const names = Object.keys(this.files);
    const apart = Object.keys(readKit().files).filter((name) => !names.includes(name));
    const wanted = { ...lacking(this.#desk.sketch), pictures: lackingPictures(this.#desk.sketch) };
    const state = JSON.stringify([names, apart, wanted]);
    if (this.#shown === state) return;
    this.#shown = state;
    this.#list.replaceChildren(...names.map((name) => this.#row(name)));
    this.#lacking.textContent = lackingLine(wanted);
    this.#apart.replaceChildren(...this.#offer(apart));
  }

  /** @param {() => Promise<void>} work */
  #enqueue(work) {
    this.#queue = this.#queue.then(work).catch((error) => remark(error.message));
  }

  /**
   * @param {File[]} given
   * @param {number} opened The desk's, when they were dropped.
   */
  async #add(given, opened) {
    const desk = this.#desk;
    const beside = () => (desk.takesFiles(opened) ? this.files : undefined);
    const row = new Row(`Reading ${listed(given.map(({ name }) => name))}`);
    const { files, remarks, sky } = await takeIn(given, beside, this.#runner, row);
    const model = Object.keys(files).findLast((name) => MODEL.test(name));
    // The images that come with a model are that model's.
    const pictures = Object.keys(files).filter(
      (name) => !model && IMAGE.test(name) && name !== sky,
    );
    /** @type {import("./desk.js").Change} */
    const change = (sketch) => {
      const staged = model ? { ...sketch, ...withModel(sketch, model), view: "model" } : sketch;
      // Code that names a panorama has its own use for it.
      const options = { ...staged.options, ...(sky && !sketch.code.includes(sky) && { sky }) };
      const pictured = withPictures(sketch, pictures);
      return { ...staged, ...pictured, options, files: { ...sketch.files, ...files } };
    };
    row.end(remarks.join("\n\n"), true);
    if (!Object.keys(files).length) return;
    if (!desk.takesFiles(opened)) {
      const blank = withKit(toSketch({ code: "" }));
      updateKit(blank, { ...blank, ...change(blank) });
      return this.show();
    }
    desk.edit(change);
    this.#changed(model);
    this.#list.scrollTop = this.#list.scrollHeight;
  }

  /** @param {string} [model] */
  #changed(model) {
    this.show();
    this.sweep();
    this.onChange(model);
  }

  /**
   * A link, a demo or a draft opens as it was made, and gets the user's files only when asked.
   * @param {string[]} names
   */
  #offer(names) {
    if (!names.length) return [];
    const onclick = () => {
      this.#desk.edit(withKit);
      this.#changed();
    };
    const use = element("button", { type: "button", onclick }, "Use your files here");
    return [element("span", {}, `You also have ${listed(names)}.`), use];
  }

  /** @param {string} name */
  #row(name) {
    const [, reader = "open"] = READERS.find(([ending]) => ending.test(name)) ?? [];
    const onclick = () => {
      this.#desk.edit((sketch) => withoutFile(sketch, name));
      this.#list.focus();
      this.#changed();
    };
    return element(
      "li",
      {},
      element("code", {}, `${reader}(${JSON.stringify(name)})`),
      element("button", { type: "button", ariaLabel: `Remove ${name}`, onclick }, "Remove"),
    );
  }
}

/** @param {ReturnType<typeof lacking> & {pictures: string[]}} wanted */
function lackingLine({ model, sky, pictures }) {
  const parts = [
    ...(model === undefined ? [] : [model ? `the model ${model}` : "a model"]),
    ...(sky ? [`the sky ${sky}`] : []),
    ...pictures.map((name) => `the picture ${name}`),
  ];
  if (!parts.length) return "";
  const [is, it] = parts.length > 1 ? ["are", "them"] : ["is", "it"];
  const words = `This was made with ${parts.join(" and ")}, which ${is} not here.`;
  return `${words} Drop ${it} on the page, or use Open.`;
}

/** @param {string[]} names */
function listed(names) {
  const some = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more files`] : names;
  return new Intl.ListFormat("en-GB").format(some);
}
