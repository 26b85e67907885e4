// The sheets that open over the page: examples, drafts, sharing and export.

import { element, find } from "../ui/dom.js";
import { saveDrafts } from "./archive.js";
import { listDrafts } from "./drafts.js";
import { exporting } from "./exporting.js";
import { inForce } from "./sketch.js";
import { filesInUse } from "./staging.js";
import { placeTray } from "./tray.js";

/** @typedef {import("./desk.js").Desk} Desk */

/**
 * @param {HTMLElement} main
 * @param {import("./exporting.js").Parts & {shelf: import("./shelf.js").Shelf}} parts
 * @param {AbortSignal} signal
 */
export function sheets(main, parts, signal) {
  const { desk, shelf } = parts;
  for (const sheet of main.querySelectorAll(".sheet")) {
    sheet.addEventListener("click", ({ target }) => {
      if (sheet instanceof HTMLElement && target instanceof Element && target.closest("a")) {
        sheet.hidePopover();
      }
    });
  }
  opening(find(main, "#open"), shelf, signal);
  saving(main, desk);
  sharing(find(main, "#share"), desk);
  whenOpened(find(main, "#export"), exporting(find(main, "#export"), parts));
  for (const sheet of [find(main, "#export"), find(main, "#open")]) {
    sheet.addEventListener("beforetoggle", ({ newState }) => {
      if (newState === "open") placeTray(sheet);
      else if (sheet.querySelector(".tray")) placeTray(); // the next sheet may have taken it
    });
  }
  signal.addEventListener("abort", () => placeTray());
}

/**
 * The buttons that save drafts to a file.
 * @param {HTMLElement} main
 * @param {Desk} desk
 */
function saving(main, desk) {
  for (const button of main.querySelectorAll("button[data-saves]")) {
    if (!(button instanceof HTMLButtonElement)) continue;
    button.onclick = ({ detail }) => {
      if (detail > 1) return;
      const [{ sketch }, stored] = [desk, listDrafts()];
      const saved = stored.find(({ draft }) => draft.revision === desk.revision)?.saved;
      const open = { sketch, saved: saved ?? Date.now() };
      if (button.dataset.saves === "one") saveDrafts(sketch.name, [open]);
      else saveDrafts("drafts", desk.unsaved ? [open, ...stored] : stored);
    };
  }
}

/**
 * @param {HTMLElement} sheet
 * @param {() => void} listener
 */
function whenOpened(sheet, listener) {
  sheet.addEventListener("beforetoggle", ({ newState }) => newState === "open" && listener());
}

/**
 * @param {HTMLElement} sheet
 * @param {import("./shelf.js").Shelf} shelf
 * @param {AbortSignal} signal
 */
function opening(sheet, shelf, signal) {
  function list() {
    const items = listDrafts().map(({ draft, sketch, saved }) => {
      const name = `${sketch.name}.py`;
      const when = new Date(saved).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
      const onclick = () => {
        if (!confirm(`Delete the draft ${name} of ${when}?`)) return;
        draft.remove();
        shelf.sweep();
        list();
        picker.focus();
      };
      return element(
        "li",
        {},
        element("a", { href: `#draft=${draft.revision}` }, name),
        element("span", {}, `${when} · ${summary(sketch)}`),
        element("button", { type: "button", ariaLabel: `Delete ${name}`, onclick }, "Delete"),
      );
    });
    find(sheet, ".drafts").replaceChildren(...items);
    find(sheet, "[data-saves=all]", HTMLButtonElement).disabled = !items.length;
    navigator.storage?.persisted?.().then((lasting) => (find(sheet, ".fleeting").hidden = lasting));
  }
  whenOpened(sheet, list);

  const picker = find(sheet, "[type=file]", HTMLInputElement);
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    sheet.hidePopover();
    shelf.take(files);
  };
  // Caught on the way down, before the editor pastes the file into the open one.
  for (const type of /** @type {const} */ (["dragover", "drop"])) {
    const take = (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (type === "drop") shelf.take([...event.dataTransfer.files]);
    };
    addEventListener(type, take, { signal, capture: true });
  }
}

/**
 * @param {HTMLElement} sheet
 * @param {Desk} desk
 */
function sharing(sheet, desk) {
  const field = find(sheet, "input", HTMLInputElement);
  const status = find(sheet, "[role=status]");
  whenOpened(sheet, async () => {
    field.value = status.textContent = "";
    const names = filesInUse(desk.sketch);
    const them = names.length > 1 ? "them" : "it";
    find(sheet, ".lacks").textContent = names.length
      ? `It does not carry ${new Intl.ListFormat("en", { type: "disjunction" }).format(names)}. ` +
        `Send ${them} along, to be dropped on the page.`
      : "";
    try {
      field.value = await desk.share();
    } catch (error) {
      status.textContent = `${error instanceof Error && error.message} Export the .py file instead.`;
      return;
    }
    field.focus();
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      status.textContent = "Copied.";
    } catch {
      status.textContent = "Copy it from here.";
    }
  });
}

/** @param {import("./sketch.js").Sketch} sketch What tells it from other drafts of its name. */
function summary(sketch) {
  const lines = sketch.code.trimEnd().split("\n").length;
  const tuned = Object.entries(inForce(sketch)).map((setting) => setting.join(" "));
  return [
    `${lines} ${lines === 1 ? "line" : "lines"}`,
    ...tuned,
    ...Object.keys(sketch.files ?? {}),
  ].join(" · ");
}
