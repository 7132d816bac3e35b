// Highlighting stretches of a text. Offsets count code points, and JavaScript's strings count halves of emoji.

import { h } from "./dom.js";

/** A function from two offsets to that part of `text`, with those of `ranges` that fall in it marked. */
export function marker(text, ranges, kind) {
  const letters = Array.from(text);
  const ordered = ranges.toSorted((one, other) => one.start - other.start);
  const slice = (start, end) => letters.slice(start, end).join("");
  return (from = 0, to = letters.length) => {
    const parts = [];
    let at = from;
    for (const range of ordered) {
      const [start, end] = [Math.max(range.start, at), Math.min(range.end, to)];
      if (start >= end) continue;
      parts.push(slice(at, start), h("mark", { class: kind, title: range.reason }, slice(start, end)));
      at = end;
    }
    return [...parts, slice(at, to)];
  };
}
