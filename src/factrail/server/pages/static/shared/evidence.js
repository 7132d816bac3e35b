// Evidence, with the cited stretches marked where they stand.

import { h, scrollWithin } from "./dom.js";
import { marker } from "./marks.js";

/** `evidence` is a passage, a record or a list of them. */
export function evidenceView(evidence, citations) {
  const passages = Array.isArray(evidence) ? evidence : [evidence];
  const views = passages.map((passage, place) => {
    const cited = citations.filter((citation) => citation.passage === place && citation.start !== null);
    const label = passages.length > 1 && h("small", {}, `Passage ${place + 1}`);
    return h("div", {}, label, h("p", { class: "text", dir: "auto" }, marker(textOf(passage), cited, "cited")()));
  });
  return h("div", { class: "evidence", tabindex: 0, role: "group", "aria-label": "Evidence" }, views);
}

/** Scroll an `evidenceView` to the words of `citation`. */
export function scrollToCitation(view, citation) {
  const marks = [...view.querySelectorAll("mark")];
  scrollWithin(view, marks.find((mark) => mark.textContent === citation?.text) ?? marks[0]);
}

/** Sentences of a corpus or a knowledge base, each with its source. */
export function quotes(sentences) {
  const quote = ({ text, source }) =>
    h("li", {}, h("span", { class: "text", dir: "auto" }, text), source && h("small", {}, source));
  return h("ul", { class: "quotes" }, sentences.map(quote));
}

function textOf(passage) {
  if (typeof passage === "string") return passage;
  const isPassage =
    typeof passage?.text === "string" && Object.keys(passage).every((key) => /^(text|id|source)$/.test(key));
  return isPassage ? passage.text : JSON.stringify(passage, null, 2);
}
