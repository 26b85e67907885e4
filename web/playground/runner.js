// The only way from the editor to Python. It lets no code through before Run, and replaces a
// Python that is stuck, spent, busy with a job, or has seen what the next sketch must not.

import { LAST_REPLIES } from "../runtime/python.js";
import { Host } from "./host.js";

/**
 * @typedef {import("../runtime/python.js").Listener} Listener
 * @typedef {Record<string, unknown>} Fields
 * @typedef {Record<string, string>} Files Each one's id, by name.
 */

// How long the last code may keep Python to itself once newer code is waiting.
const PATIENCE_MS = 1500;
// Booting the spare would slow the first picture down.
const SPARE_DELAY_MS = 1000;
const UNRUN = { type: "error", message: "Press Run first: this needs to run the code." };

export class Runner {
  /** Whether Run has been pressed for the sketch that is open. */
  allowed = false;
  /** That of the newest render. */
  code = "";
  /** Whether a render shows the model in its own materials. No other request knows of it. */
  original = false;
  #runtime;
  #view;
  #signal;
  #fields;
  /** @type {Host | undefined} */
  #host;
  #runs = 0;
  /** Settles when Python has answered a ping, or been replaced. @type {Promise<void> | undefined} */
  #watching;
  /** Settles when the last preset has compiled ahead. @type {Promise<unknown> | undefined} */
  #preparing;
  /** Whether this Python has been given any work, and any code that is not the site's own. */
  #used = false;
  #tainted = false;
  #spent = false;
  /** The ids of the files that it has been given. @type {Set<string>} */
  #seen = new Set();
  /** The ids of those that the open sketch's last request named. @type {string[]} */
  #named = [];
  /** The open sketch's code, if it is the site's own. @type {string | undefined} */
  #trusted;

  /**
   * @param {import("../runtime/runtime.js").Runtime} runtime
   * @param {import("../ui/view.js").View} view
   * @param {AbortSignal} signal
   * @param {() => Fields & {code: string, files: Files}} fields The sketch and its settings.
   */
  constructor(runtime, view, signal, fields) {
    this.#runtime = runtime;
    this.#view = view;
    this.#signal = signal;
    this.#fields = fields;
    /** @type {import("../runtime/python.js").Python | undefined} */
    let hosted;
    const follow = () => {
      if (runtime.python && runtime.python !== hosted) {
        hosted = runtime.python;
        this.#host = new Host(runtime, hosted, () => this.#named);
      }
      if (runtime.status.phase !== "ready") return;
      setTimeout(() => signal.aborted || runtime.warmSpare(), SPARE_DELAY_MS);
    };
    runtime.addEventListener("status", follow, { signal });
    signal.addEventListener("abort", () => {
      this.#vacate();
      this.#leave({});
    });
    follow();
  }

  /**
   * Shuts the gate for another sketch.
   * @param {Files} files Its files.
   * @param {string} [trusted] Its code, if that is the site's own.
   */
  reset(files, trusted) {
    if (this.allowed) this.#view.stop();
    this.#leave(files);
    this.#trusted = trusted;
  }

  /** Runs the file afresh. */
  run() {
    this.allowed = true;
    this.#runs++;
    this.#vacate();
    if (this.#spent || this.#runtime.status.phase === "failed") this.#replace();
    else this.#watch();
    this.update();
  }

  /** Renders with the current settings, if Run has been pressed. */
  update() {
    if (!this.allowed) return;
    this.#vacate();
    const shown = this.original && { original: true, view: "model" };
    const request = this.#request({ action: "run", ...shown });
    this.code = request.code;
    this.#view.render(request);
  }

  /**
   * A short question that runs the sketch's code.
   * @param {Fields} fields
   * @param {Listener} listener
   */
  ask(fields, listener) {
    if (this.allowed) this.#runtime.request(this.#request(fields), listener);
    else listener(UNRUN);
  }

  /**
   * Long work on the sketch as it is now, which nothing but `stop` ends.
   * @param {Fields} fields
   * @param {Listener} listener
   * @param {AbortSignal} stop
   */
  work(fields, listener, stop) {
    if (this.allowed) this.#add(this.#request(fields), listener, stop);
    else listener(UNRUN);
  }

  /**
   * Has Python read some files. That runs no code, so it need not wait for Run.
   * @param {() => {files: Files, names: string[]} | undefined} order Asked once Python is free.
   *   It gives their names, and all the files that they may need.
   * @param {Listener} listener
   * @param {AbortSignal} stop
   */
  async check(order, listener, stop) {
    if (this.#spent || this.#runtime.status.phase === "failed") {
      this.#replace();
      this.update();
    }
    await this.#watch();
    const fields = stop.aborted || this.#signal.aborted ? undefined : order();
    if (!fields) return listener({ type: "cancelled" });
    this.#give(fields.files);
    this.#add({ ...fields, type: "playground", action: "check" }, listener, stop);
  }

  /**
   * Compiles a preset ahead of its choice, if this Python is free and will be the one to draw it.
   * @param {string} name
   * @returns {Promise<void>}
   */
  async prepare(name) {
    if (this.#tainted || this.#host?.busy) return;
    const request = { type: "playground", action: "prepare", name, image: this.#fields().image };
    this.#preparing = new Promise((resolve) =>
      this.#runtime.request(request, ({ type }) => LAST_REPLIES.has(type) && resolve(type)),
    );
    await this.#preparing;
  }

  /** Ends the page's Python, along with a job that it is running. */
  stop() {
    this.#view.stop();
    if (this.#used) this.#restart();
  }

  /** Notes that Python's memory ran out. It never shrinks, so the next run gets a new Python. */
  retire() {
    this.#spent = true;
  }

  /**
   * @param {import("./host.js").Request} request
   * @param {Listener} listener
   * @param {AbortSignal} stop
   */
  #add(request, listener, stop) {
    const host = this.#host;
    if (!host) return listener({ type: "error", message: "Python is not running yet." });
    const end = host.add({
      request,
      listener: (reply) => {
        if (reply.type === "fault" && reply.spent && host === this.#host) this.retire();
        if (LAST_REPLIES.has(reply.type)) stop.removeEventListener("abort", onStop);
        listener(reply);
      },
    });
    const onStop = () => {
      const before = this.#host;
      end();
      if (before !== this.#host) this.update();
    };
    stop.addEventListener("abort", onStop);
  }

  /** @param {Fields} more */
  #request(more) {
    const fields = this.#fields();
    this.#tainted ||= fields.code !== this.#trusted;
    this.#named = Object.values(fields.files);
    this.#give(fields.files);
    return { ...fields, ...more, type: "playground", run: this.#runs };
  }

  /** @param {Files} files */
  #give(files) {
    this.#used = true;
    for (const id of Object.values(files)) this.#seen.add(id);
  }

  #watch() {
    const { python, status } = this.#runtime;
    if (!python || !this.#used || status.phase !== "ready") return undefined;
    this.#watching ??= new Promise((resolve) => {
      let [watchdog, settled] = [0, false];
      const settle = () => {
        clearTimeout(watchdog);
        settled = true;
        this.#watching = undefined;
        resolve();
      };
      const expire = () => {
        if (python === this.#runtime.python && !this.#signal.aborted) {
          this.#replace();
          this.update();
        }
        settle();
      };
      // Compiling a preset is the site's own work, which ends.
      Promise.resolve(this.#preparing).then(() => {
        if (!settled) watchdog = window.setTimeout(expire, PATIENCE_MS);
      });
      python.request({ type: "playground", action: "ping" }, settle);
    });
    return this.#watching;
  }

  /** @param {Files} next The files that the next code may find. */
  #leave(next) {
    this.allowed = false;
    this.#named = [];
    const allowed = Object.values(next);
    if (this.#tainted || [...this.#seen].some((id) => !allowed.includes(id))) this.#replace();
  }

  /** Leaves Python to its jobs, if it has any. */
  #vacate() {
    if (this.#host?.busy) this.#replace();
  }

  #replace() {
    if (!this.#host?.busy) return this.#restart();
    this.#forget();
    this.#host.release();
  }

  #restart() {
    const { phase } = this.#runtime.status;
    // One that is still starting has run nothing, unless a job waits for it.
    const fresh = phase !== "ready" && phase !== "failed" && !this.#host?.busy;
    this.#forget();
    if (!fresh) this.#runtime.restart();
  }

  #forget() {
    this.#used = this.#tainted = this.#spent = false;
    this.#seen.clear();
    this.#preparing = undefined;
  }
}
