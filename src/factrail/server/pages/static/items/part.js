// One labelled part of an opened item.

import { h } from "../shared/dom.js";

export function part(label, ...content) {
  return h("div", { class: "part" }, h("small", {}, label), h("div", { class: "stack tight" }, content));
}
