// A search box that keeps its words, and searches as they are typed.

import { h } from "../shared/dom.js";
import { kept } from "../shared/drafts.js";

const PAUSE = 250;

/** The form, with its `input`. */
export function searchForm(label, onSearch) {
  const input = kept(label, h("input", { type: "search", "aria-label": label, placeholder: label, maxlength: 1000 }));
  let timer;
  const after = (delay) => (event) => {
    event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(onSearch, delay);
  };
  const attributes = {
    class: "search",
    role: "search",
    "aria-label": label,
    onsubmit: after(0),
    oninput: after(PAUSE),
  };
  return Object.assign(h("form", attributes, input), { input });
}
