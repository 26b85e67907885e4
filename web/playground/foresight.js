// Has Python compile the example that the pointer or the focus rests on, before it is chosen.

// A pointer that only passes over an example compiles nothing.
const REST_MS = 50;

/**
 * @param {HTMLElement} root It holds the examples' links.
 * @param {(name: string) => Promise<void>} prepare
 * @param {AbortSignal} signal
 */
export function foresee(root, prepare, signal) {
  let timer = 0;
  let last = Promise.resolve();
  /** @type {string | undefined} */
  let wanted;
  /** @param {Event} event */
  const notice = ({ target }) => {
    const link = target instanceof Element && target.closest('a[href^="#example="]');
    const name = link ? link.getAttribute("href")?.split("=")[1] : undefined;
    if (name === wanted) return;
    wanted = name;
    clearTimeout(timer);
    if (!name) return;
    timer = setTimeout(() => {
      last = last.then(() => (name === wanted && !signal.aborted ? prepare(name) : undefined));
    }, REST_MS);
  };
  for (const type of ["pointerover", "focusin"]) root.addEventListener(type, notice, { signal });
}
