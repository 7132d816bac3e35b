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

/** Scroll to where the reader left this page, as its parts arrive, and from then on note where they are. */
export function keepScroll(signal) {
  const [top, settled] = [history.state?.top ?? 0, new AbortController()];
  const arriving = AbortSignal.any([signal, settled.signal, AbortSignal.timeout(3000)]);
  const observer = new ResizeObserver(() => scrollTo(0, top));
  scrollTo(0, top);
  if (top > 0) observer.observe(document.body);
  arriving.addEventListener("abort", () => observer.disconnect());
  for (const name of ["wheel", "keydown", "pointerdown"])
    addEventListener(name, () => settled.abort(), { signal: arriving, passive: true });
  const note = () => (top === 0 || arriving.aborted) && history.replaceState({ top: scrollY }, "");
  addEventListener("scrollend", note, { signal });
}
