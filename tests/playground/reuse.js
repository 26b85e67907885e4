// Spares the tests most of Python's starts, each of which takes over two seconds of a core.
//
// The playground ends a Python whenever another sketch is opened, and keeps a spare at hand. With
// this script no spare starts, and a Python that is ended serves again as the next. That holds
// only for one that is idle and sound. Any other really ends.
//
// While `window.newPythons` is set, the page does all that it does for a visitor.
// `window.reused` is the worker that is serving again, if one is.

{
  const LAST_REPLIES = ["done", "error", "cancelled"];
  let kept;

  class Reusable extends Worker {
    #sound = false;
    #open = new Set();
    // Each owner counts its requests from 1, and must not hear the replies to an earlier one's.
    #offset = 0;
    #latest = 0;

    constructor(url, options) {
      super(url, options);
      this.addEventListener("message", this.#hear);
    }

    #hear({ data }) {
      if (data.type === "ready") this.#sound = true;
      if (data.type === "crashed" || data.spent) this.#sound = false;
      if (LAST_REPLIES.includes(data.type)) this.#open.delete(data.id);
      data.id -= this.#offset;
    }

    postMessage(request, ...rest) {
      if (!request.id) return super.postMessage(request, ...rest);
      const id = request.id + this.#offset;
      this.#latest = Math.max(this.#latest, id);
      if (request.action !== "serve" && request.type !== "cancel") this.#open.add(id);
      if (window.newPythons) this.#sound = false;
      super.postMessage({ ...request, id }, ...rest);
    }

    terminate() {
      if (kept === this) return;
      if (window.reused === this) window.reused = undefined;
      if (kept || window.newPythons || !this.#sound || this.#open.size) return super.terminate();
      this.#offset = this.#latest;
      kept = this;
    }
  }

  window.Worker = new Proxy(Worker, {
    construct(Plain, [url, options]) {
      if (options?.name !== "python") return new Plain(url, options);
      if (!kept || window.newPythons) return new Reusable(url, options);
      const worker = kept;
      [window.reused, kept] = [worker, undefined];
      setTimeout(() => worker.onmessage?.({ data: { type: "ready" } }));
      return worker;
    },
  });

  const { setTimeout: set } = window;
  window.setTimeout = (run, ...rest) =>
    window.newPythons || !String(run).includes("warmSpare") ? set(run, ...rest) : 0;
}
