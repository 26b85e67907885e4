// The list of jobs, and of what they had to say. It lies outside the page that the router swaps,
// so an export goes on, with its Stop, wherever the visitor goes on the site.

import { element } from "../ui/dom.js";

// A row that says only that all went well goes by itself.
const BRIEF_MS = 8000;
const READ_MS = 1000;
const MOST_CHARACTERS = 20_000;

const tray = element("div", { className: "tray", role: "status" });
document.body.append(tray);
/** @type {Set<Row>} */
const working = new Set();
addEventListener("beforeunload", (event) => working.size && event.preventDefault());

/** The button that began the newest job. @type {HTMLElement | undefined} */
let pressed;
let height = 0;
// In a sheet the list takes its room from the buttons, of which that one is to stay in view.
new ResizeObserver(() => {
  if (tray.offsetHeight > height) pressed?.scrollIntoView({ block: "nearest" });
  height = tray.offsetHeight;
}).observe(tray);

/** @param {HTMLElement} [sheet] One that would hide the list, and so holds it while it is open. */
export function placeTray(sheet = document.body) {
  pressed = undefined;
  sheet.append(tray);
  // A sheet that is about to open has no layout yet.
  requestAnimationFrame(() => {
    const newest = tray.lastElementChild;
    tray.scrollTop = newest instanceof HTMLElement ? newest.offsetTop : 0;
  });
}

/**
 * Clears the rows of files that were made, and were there to read, before this button's job.
 * @param {HTMLElement} button
 */
export function makeRoom(button) {
  pressed = button;
  for (const old of tray.querySelectorAll("div")) {
    const isRead = performance.now() - Number(old.dataset.ended) > READ_MS;
    if (isRead && old.dataset.title?.startsWith("Making ")) old.remove();
  }
}

/**
 * Adds a remark that stays until it is dismissed.
 * @param {string} message
 */
export function remark(message) {
  new Row(message).end(message, true);
}

export class Row {
  #stopping = new AbortController();
  /** Aborts when the visitor presses Stop. */
  stopped = this.#stopping.signal;
  #words = element("span");
  #progress = element("progress");
  #button = element("button", { type: "button" }, "Stop");
  #root = element("div", {}, this.#words, this.#button, this.#progress);

  /** @param {string} title Such as "Making wood.png". It replaces an ended row of that title. */
  constructor(title) {
    for (const old of tray.querySelectorAll("div")) {
      if (old.dataset.title === title && !old.querySelector("progress")) old.remove();
    }
    this.#root.dataset.title = title;
    this.#progress.setAttribute("aria-label", title);
    this.#button.setAttribute("aria-label", `Stop: ${title}`);
    // A row may appear under the second click of a double click.
    this.#button.onclick = ({ detail }) => detail > 1 || this.#stopping.abort();
    this.say(`${title}…`);
    working.add(this);
    tray.append(this.#root);
    tray.scrollTop = this.#root.offsetTop;
  }

  /** @param {unknown} words */
  say(words) {
    this.#words.textContent = String(words).slice(0, MOST_CHARACTERS);
  }

  /** @param {unknown} share From 0 to 1, if it is known. */
  advance(share) {
    if (Number(share) > 0) this.#progress.value = Math.min(Number(share), 1);
    else this.#progress.removeAttribute("value");
  }

  /**
   * @param {string} words With none, the row goes.
   * @param {boolean} lasting Whether they stay until they are dismissed.
   */
  end(words, lasting) {
    working.delete(this);
    this.#root.dataset.ended = String(performance.now());
    this.say(words);
    this.#progress.remove();
    const dismiss = () => this.#root.remove();
    Object.assign(this.#button, { textContent: "", className: "dismiss", onclick: dismiss });
    this.#button.setAttribute("aria-label", "Dismiss");
    tray.scrollTop = this.#root.offsetTop;
    if (!words) dismiss();
    else if (!lasting) setTimeout(dismiss, BRIEF_MS);
  }
}
