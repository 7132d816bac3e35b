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
  history.replaceState(null, "", `#/${path.join("/")}${query.size ? `?${query}` : ""}`);
}
