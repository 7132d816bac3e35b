// Evidence, with the cited stretches marked where they stand.

import { button } from "./controls.js";
import { fill, h, scrollWithin } from "./dom.js";
import { marker } from "./marks.js";

const AROUND = 4000;

/** `evidence` is a passage, a record or a list of them. */
export function evidenceView(evidence, citations) {
  const passages = Array.isArray(evidence) ? evidence : [evidence];
  const views = passages.map((passage, place) => {
    const cited = citations.filter((citation) => citation.passage === place && citation.start !== null);
    const label = passages.length > 1 && h("small", {}, `Passage ${place + 1}`);
    return h("div", {}, label, h("p", { class: "text", dir: "auto" }, marker(textOf(passage), cited, "cited")()));
  });
  const element = box(views);
  requestAnimationFrame(() => scrollWithin(element, element.querySelector("mark")));
  return element;
}

/** A claim's citations as a list, and the chosen one where it stands. A passage may have a `source`, a `number` and `pages`. */
export function citationsView(passages, citations) {
  const element = h("div", { class: "stack tight" });

  function choose(chosen) {
    const entry = (citation, place) => {
      const words = [
        h("span", { class: "text", dir: "auto" }, citation.text),
        h("small", {}, placeOf(citation, passages)),
      ];
      const attributes = { "aria-pressed": String(place === chosen), "data-key": `citation ${place}` };
      return h(
        "li",
        {},
        button(words, () => choose(place), attributes),
      );
    };
    const next =
      citations.length > 1 && button("Next citation", () => choose((chosen + 1) % citations.length), { class: "link" });
    const heading = h(
      "div",
      { class: "row apart" },
      h("h3", {}, `Citation ${chosen + 1} of ${citations.length}`),
      next,
    );
    const context = inPlace(citations[chosen], passages[citations[chosen].passage]);
    fill(element, heading, h("ul", { class: "citations" }, citations.map(entry)), context);
    if (context) requestAnimationFrame(() => scrollWithin(context, context.querySelector("mark")));
  }

  if (citations.length === 0) return h("p", { class: "quiet" }, "Nothing in the evidence bears on it.");
  choose(0);
  return element;
}

/** The file and the page of a citation, or whatever else says where it is. */
export function placeOf({ passage, source, start, path, page }, passages = []) {
  const [, onPage] = passages[passage]?.pages?.findLast(([offset]) => offset <= start) ?? [0, page];
  return [source ?? `Passage ${passages[passage]?.number ?? passage + 1}`, onPage && `page ${onPage}`, path]
    .filter(Boolean)
    .join(", ");
}

/** Sentences of a corpus or a knowledge base, each with its source. */
export function quotes(sentences) {
  const quote = ({ text, source }) =>
    h("li", {}, h("span", { class: "text", dir: "auto" }, text), source && h("small", {}, source));
  return h("ul", { class: "quotes" }, sentences.map(quote));
}

function inPlace(citation, passage) {
  if (!passage) return null;
  const part = marker(passage.text, citation.start === null ? [] : [citation], "cited");
  const [from, to] = [Math.max(0, citation.start - AROUND), citation.end + AROUND];
  return box(
    h(
      "p",
      { class: "text", dir: "auto" },
      from > 0 && "… ",
      part(from, to),
      to < Array.from(passage.text).length && " …",
    ),
  );
}

function box(content) {
  return h("div", { class: "evidence", tabindex: 0, role: "group", "aria-label": "Evidence" }, content);
}

function textOf(passage) {
  if (typeof passage === "string") return passage;
  const isPassage =
    typeof passage?.text === "string" && Object.keys(passage).every((key) => /^(text|id|source)$/.test(key));
  return isPassage ? passage.text : JSON.stringify(passage, null, 2);
}
