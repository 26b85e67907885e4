// The live picture of web/templates/view.html: it asks Python to render, and shows what comes back.

import { LAST_REPLIES } from "../runtime/python.js";
import { element, find } from "./dom.js";

/**
 * @typedef {import("../runtime/python.js").Request} Request
 * @typedef {import("../runtime/python.js").Reply} Reply
 * @typedef {"loading" | "rendering" | "done" | "stopped" | "error"} State
 */

export class View {
  /** Hears each reply to the newest render. @type {(reply: Reply) => void} */
  onReply = () => {};
  /** The controls at which an error may be shown. @type {() => import("./controls.js").Controls[]} */
  controls = () => [];
  /**
   * Stops whatever keeps asking for new pictures, such as a clock. If there was any such thing, it
   * returns a function that sets it going again.
   * @type {() => (() => void) | undefined}
   */
  halt = () => undefined;
  /** The picture on screen. @type {{request: Request, samples: number, total: number} | undefined} */
  shown;
  #root;
  #runtime;
  #headStart;
  /** Where requests go. */
  #renderer;
  #signal;
  #progress;
  #pauseButton;
  /** The newest request, and whether it still waits to be sent. @type {Request | undefined} */
  #request;
  #unsent = false;
  /** The render that Python is working on. @type {{began: number, shown: boolean} | undefined} */
  #current;
  #pausedAt = 0;
  /** While `held`, what Resume does besides rendering. @type {(() => void) | undefined} */
  #onResume;
  /** What the render itself last said, which Python's loading adds to. @type {State} */
  #state = "loading";
  #said = "";

  /**
   * @param {HTMLElement} root
   * @param {import("../runtime/runtime.js").Runtime} runtime
   * @param {AbortSignal} signal
   * @param {import("../runtime/head-start.js").HeadStart} [headStart]
   */
  constructor(root, runtime, signal, headStart) {
    this.#root = root;
    this.#runtime = runtime;
    this.#headStart = headStart;
    this.#renderer = headStart ?? runtime;
    this.#signal = signal;
    this.canvas = find(root, "canvas", HTMLCanvasElement);
    this.#progress = find(root, "progress", HTMLProgressElement);
    this.#pauseButton = find(root, ".pause", HTMLButtonElement);

    this.#pauseButton.onclick = () => this.#togglePause();
    find(root, ".restart").onclick = () => this.restart();
    find(root, ".retry").onclick = () => runtime.restart();
    runtime.addEventListener("status", () => this.#onStatus(), { signal });
    signal.addEventListener("abort", () => this.#renderer.request({ type: "cancel" }));
    this.#onStatus();
  }

  /**
   * Renders anew. A stream of requests goes out one for each picture shown, the newest winning.
   * @param {Request} request
   */
  render(request) {
    this.#request = request;
    this.#unsent = true;
    this.#onResume = undefined;
    if (this.#runtime.status.phase === "ready") this.#setState("rendering");
    else this.#awaitPython(request);
    this.#send();
  }

  restart() {
    if (this.#request) this.render(this.#request);
  }

  /** Whether the page is paused with no render to go on from. */
  get held() {
    return Boolean(this.#onResume);
  }

  /**
   * Freezes a picture that is moving.
   * @returns {boolean} Whether it was.
   */
  freeze() {
    const onResume = this.halt();
    if (onResume) this.#hold(onResume);
    return Boolean(onResume);
  }

  /** Pause is for a render under way, and for a clock that runs between renders. */
  offerPause() {
    const paused = this.held || (this.#state === "stopped" && Boolean(this.#current));
    const playing = this.#state !== "error" && this.controls().some((set) => set.playing.length);
    this.#pauseButton.textContent = paused ? "Resume" : "Pause";
    this.#pauseButton.disabled = !(paused || playing || this.#state === "rendering");
  }

  /** @param {Request} request */
  #awaitPython(request) {
    this.#current = undefined;
    this.#renderer.request({ type: "cancel" });
    if (this.#headStart?.covers(request)) return;
    this.#runtime.start();
    this.#onStatus();
  }

  /** Drops the render, so that a restart of Python does not begin it again. */
  stop() {
    for (const set of this.controls()) set.stop();
    this.#renderer.request({ type: "cancel" });
    this.#idle("Stopped");
  }

  /**
   * Says what the render waits for, until its first picture.
   * @param {string} message
   * @param {number} share Of that wait, from 0 to 1.
   */
  loading(message, share) {
    this.#progress.value = share;
    this.#say(message);
  }

  /** @param {string} message A remark that stays until the next render, or until dismissed. */
  notify(message) {
    const list = find(this.#root, ".notices");
    if ([...list.children].some((notice) => notice.textContent === message)) return;
    const dismiss = element("button", { type: "button", className: "dismiss" });
    dismiss.setAttribute("aria-label", "Dismiss");
    dismiss.onclick = () => dismiss.parentElement?.remove();
    list.append(element("p", {}, message, dismiss));
  }

  #send() {
    const request = this.#request;
    const busy = this.#current && !this.#current.shown;
    if (!request || !this.#unsent || busy || this.#signal.aborted) return;
    if (this.#runtime.status.phase !== "ready" && !this.#headStart?.covers(request)) return;
    const render = { began: performance.now(), shown: false };
    this.#current = render;
    this.#unsent = false;
    this.#setState("rendering");
    this.#say("Rendering…");
    this.#progress.value = 0;
    this.canvas.dataset.samples = "0";
    delete this.canvas.dataset.seconds;
    find(this.#root, ".notices").replaceChildren();
    this.#renderer.request(request, (reply) => {
      if (render !== this.#current || this.#signal.aborted) return;
      if (reply.type === "declined") {
        this.#current = undefined;
        return this.render(this.#request ?? request);
      }
      if (reply.type === "frame") this.#showFrame(reply, request, render.began);
      if (reply.type === "frame" || LAST_REPLIES.has(reply.type)) render.shown = true;
      if (this.#unsent) this.#send();
      else this.#onReply(reply);
    });
    if (this.#headStart?.running) this.#showBoth();
  }

  /** @param {Reply} reply */
  #onReply(reply) {
    if (reply.type === "notice") this.notify(reply.message);
    else if (reply.type === "done") this.#setState("done");
    else if (reply.type === "frame") for (const set of this.controls()) set.unmark();
    else if (reply.type === "error") this.#refuse(String(reply.message));
    else if (reply.type === "paused") this.#onPaused();
    // A Python that died under this render is replaced by Retry, which then needs the request.
    else if (reply.type === "cancelled") this.#unsent = this.#runtime.status.phase === "failed";
    this.onReply(reply);
  }

  /**
   * @param {Reply} frame
   * @param {Request} request
   * @param {number} began
   */
  #showFrame({ payload, width, height, samples, total, backend, workers }, request, began) {
    const { canvas } = this;
    if (!("live" in this.#root.dataset)) performance.mark("first-picture");
    this.#root.dataset.live = "";
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    draw(canvas, payload);
    this.shown = { request, samples, total };
    const seconds = (performance.now() - began) / 1000;
    Object.assign(canvas.dataset, { samples, total, backend, seconds: seconds.toFixed(4) });
    this.#progress.value = samples / total;
    const threads = workers > 1 ? ` × ${workers}` : "";
    this.#say(`${samples} / ${total} samples · ${seconds.toFixed(2)} s · ${backend}${threads}`);
  }

  #togglePause() {
    if (this.#state === "stopped") this.#resume();
    else if (!this.freeze()) this.#pause();
  }

  /** A render that has samples ends its pass, and keeps them. Any other may be long in answering. */
  #pause() {
    if (this.#unsent || !Number(this.canvas.dataset.samples)) this.#hold();
    else this.#renderer.request({ type: "pause", paused: true });
  }

  /** Pauses at once, by dropping the render. Resume begins it again. */
  #hold(onResume = () => {}) {
    this.#current = undefined;
    this.#unsent = true;
    this.#onResume = onResume;
    this.#renderer.request({ type: "cancel" });
    this.#setState("stopped");
    this.#say("Paused");
  }

  #resume() {
    const onResume = this.#onResume;
    if (onResume) {
      this.restart();
      onResume();
    } else if (this.#current) {
      this.#renderer.request({ type: "pause", paused: false });
      this.#current.began += performance.now() - this.#pausedAt;
      this.#setState("rendering");
      this.#say("Rendering…");
    }
  }

  #onPaused() {
    if (this.#state !== "stopped") this.#pausedAt = performance.now();
    this.#setState("stopped");
    const { samples, total } = this.canvas.dataset;
    this.#say(`Paused at ${samples} / ${total} samples`);
  }

  #onStatus() {
    const { status } = this.#runtime;
    find(this.#root, ".retry").hidden = status.phase !== "failed";
    if (this.#headStart?.running) return this.#showBoth();
    if (status.phase === "failed") return this.#fail(status.message);
    if (this.held) return;
    if (status.phase === "ready") {
      if (this.#unsent) this.#send();
      else {
        this.#progress.value = 0;
        this.#idle("Ready");
      }
      return;
    }
    if (this.canvas.dataset.state === "stopped" && !this.#current && !this.#unsent) return;
    this.#setState("loading");
    if (status.phase === "downloading") this.#progress.value = status.loaded / status.total;
    this.#say(loading(status));
  }

  /** While the head start has the picture, Python's loading and its failure are shown beside it. */
  #showBoth() {
    const { status } = this.#runtime;
    const failed = status.phase === "failed";
    this.canvas.dataset.state = this.#root.dataset.phase = failed ? "error" : this.#state;
    find(this.#root, "[role=alert]").textContent = failed ? status.message : "";
    const brief = `${this.#said.split(" · ")[0]} · ${loading(status)}`;
    find(this.#root, ".status").textContent =
      failed || status.phase === "ready" ? this.#said : brief;
  }

  /** @param {string} text */
  #idle(text) {
    this.#current = undefined;
    this.#unsent = false;
    this.#setState("stopped");
    this.#say(text);
  }

  /** @param {string} message Why Python would not render. */
  #refuse(message) {
    const labelled = this.controls().map((set) => set.mark(message));
    this.#fail(labelled.find(Boolean) ?? message);
  }

  /** @param {string} message */
  #fail(message) {
    this.#onResume = undefined;
    this.#setState("error", message);
    this.#progress.value = 0;
    this.#say("Not rendered");
  }

  /**
   * @param {State} state
   * @param {string} [problem]
   */
  #setState(state, problem = "") {
    this.#state = this.canvas.dataset.state = this.#root.dataset.phase = state;
    find(this.#root, "[role=alert]").textContent = problem;
    this.offerPause();
    if (this.#headStart?.running) this.#showBoth();
  }

  /** @param {string} text */
  #say(text) {
    this.#said = find(this.#root, ".status").textContent = text;
    if (this.#headStart?.running) this.#showBoth();
  }
}

/** @param {import("../runtime/runtime.js").Status} status */
function loading(status) {
  if (status.phase !== "downloading") return "Starting Python…";
  return `Loading Python · ${Math.floor((100 * status.loaded) / status.total)}%`;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ImageData} image Smaller than the canvas if it is a coarse first picture.
 */
function draw(canvas, image) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.putImageData(image, 0, 0);
  if (image.width === canvas.width && image.height === canvas.height) return;
  context.globalCompositeOperation = "copy";
  context.drawImage(canvas, 0, 0, image.width, image.height, 0, 0, canvas.width, canvas.height);
}
