// The part of the address after `#`, which names the page and what is chosen on it.

export function currentAddress() {
  const [path, query] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean), query: new URLSearchParams(query) };
}

/** Note choices in the address, so that a reload or a link shows the same. A null removes one. */
export function remember(choices) {
  const { path, query } = currentAddress();
  for (const [name, value] of Object.entries(choices)) {
    if (value === null) query.delete(name);
    else query.set(name, value);
  }
  history.replaceState(history.state, "", `#/${path.join("/")}${query.size ? `?${query}` : ""}`);
}

/** Return to where the reader left this page, and to the link that they left by, as its parts arrive. */
export function keepPlace(signal) {
  const [{ top = 0, link }, settled] = [history.state ?? {}, new AbortController()];
  const arriving = AbortSignal.any([signal, settled.signal, AbortSignal.timeout(3000)]);
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (link) document.querySelector(`main a[data-key="${CSS.escape(link)}"]`)?.focus({ preventScroll: true });
  });
  scrollTo(0, top);
  if (top > 0 || link) observer.observe(document.body);
  else settled.abort();
  arriving.addEventListener("abort", () => observer.disconnect());
  for (const name of ["wheel", "keydown", "pointerdown"])
    addEventListener(name, () => settled.abort(), { signal: arriving, passive: true });

  const note = (more) => arriving.aborted && history.replaceState({ top: scrollY, ...more }, "");
  addEventListener("scrollend", () => note(), { signal });
  addEventListener("click", ({ target }) => target.matches("a") && note({ link: target.dataset.key }), { signal });
}
