// The hops of an answer, drawn as a chain.

import { h } from "./dom.js";
import { badge } from "./icons.js";

/** A hop has an `answer`, and perhaps a `question`, a `fact` and its `place`. `missing` ends a broken chain. */
export function chain(hops, missing) {
  const link = (hop) =>
    h(
      "li",
      {},
      hop.question && h("small", {}, hop.question),
      h("strong", {}, hop.answer, " ", hop.origin === "edit" && badge("edit")),
      h("span", { class: "fact" }, hop.fact ?? "The language model's own answer"),
      hop.place && h("small", {}, hop.place),
    );
  const gap = missing && h("li", { class: "missing" }, h("small", {}, missing), badge("unsupported", "No fact says"));
  return h("ol", { class: "chain" }, hops.map(link), gap);
}
