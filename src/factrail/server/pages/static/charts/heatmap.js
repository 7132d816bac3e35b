// HANS's subcases as a heat map. A subcase's first letter gives its heuristic, and its second its label.

import { card } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { count, percent, plural, roughly } from "../shared/format.js";
import { isTooFew, tooFewNote } from "./bars.js";

const HEURISTICS = { l: "Lexical overlap", s: "Subsequence", c: "Constituent" };
const LABELS = { e: "Entailed: the heuristic is right", n: "Not entailed: the heuristic is wrong" };

export const isHans = (subcases) => Object.keys(subcases).every((name) => /^[lsc][en]_/.test(name));

export function heatMap(subcases, onChoose) {
  function cell([name, { n, metrics }]) {
    const { value } = metrics.accuracy;
    const attributes = {
      type: "button",
      class: `cell ${isTooFew(n) ? "few" : value < 0.5 ? "low" : "high"}`,
      style: { "--heat": Math.abs(value - 0.5) * 2 },
      title: `${name}, ${plural(n, "item")}. Show its failing items.`,
      onclick: () => onChoose("subcase", name),
    };
    const figure = h("strong", {}, isTooFew(n) ? roughly(value) : percent(value), " ", h("span", {}, `of ${count(n)}`));
    return h("button", attributes, figure, h("span", {}, name.slice(3).replaceAll("_", " ")));
  }

  function line(prefix, heuristic) {
    const cells = Object.entries(subcases).filter(([name]) => name.startsWith(prefix));
    return cells.length > 0 && h("div", { class: "cells" }, h("span", {}, heuristic), cells.map(cell));
  }

  const blocks = Object.entries(LABELS).map(([label, meaning]) => {
    const lines = Object.entries(HEURISTICS).map(([letter, heuristic]) => line(letter + label, heuristic));
    return lines.some(Boolean) && h("div", { class: "heat" }, h("h3", {}, meaning), lines);
  });
  const legend = h("span", { class: "legend", "aria-hidden": true }, "0%", h("span", { class: "ramp" }), "100%");
  return card(
    { heading: "Accuracy by subcase", aside: legend, kind: "wide" },
    blocks,
    tooFewNote(Object.values(subcases).map(({ n }) => n)),
  );
}
