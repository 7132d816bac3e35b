// Shares as bars. Each bar of a breakdown leads to its group's failing items.

import { button, card, select } from "../shared/controls.js";
import { fill, h, svg } from "../shared/dom.js";
import { count, percent, plural, points, roughly, title } from "../shared/format.js";

const [MOST_BARS, FIRST_BARS, FEW] = [10, 6, 10];

export const along = (share) => `${share * 100}%`;

/** A bar from 0 to 1, with a whisker if it has a `low` and a `high`. */
export function bar({ value, low, high }) {
  const whisker = low !== undefined && [
    svg("line", { x1: along(low), x2: along(high), y1: 7, y2: 7 }),
    [low, high].map((end) => svg("line", { x1: along(end), x2: along(end), y1: 1, y2: 13 })),
  ];
  const band = (kind, share) => svg("rect", { class: kind, y: 3, height: 8, rx: 2, width: along(share) });
  return svg("svg", { class: "bar", height: 14, "aria-hidden": true }, band("track", 1), band("value", value), whisker);
}

/** A list that shows the first few of many rows until it is asked for all. */
export function someRows(rows) {
  const list = h("div", { class: "bars" });
  function draw(isWhole) {
    const label = isWhole ? "Show fewer" : `Show all ${count(rows.length)}`;
    const toggle = rows.length > MOST_BARS && button(label, () => draw(!isWhole), { class: "link", "data-key": "all" });
    return fill(list, isWhole || !toggle ? rows : rows.slice(0, FIRST_BARS), toggle);
  }
  return draw(false);
}

/** A group of `hops` called 2 reads as "2 hops". */
export function groupName(by, name) {
  const isCount = /^\d+$/.test(name) && ["hops", "edits"].includes(by);
  return h("span", { class: "name" }, isCount ? plural(Number(name), by.slice(0, -1)) : name);
}

/** A rate over fewer items than this has an interval that spans much of the scale. */
export const isTooFew = (n) => n < FEW;

export const rate = (value, n) => (n > 0 && isTooFew(n) ? roughly(value) : percent(value));

export function tooFewNote(sizes) {
  return sizes.some(isTooFew) && h("small", {}, `A figure marked ~ rests on fewer than ${FEW} items, and says little.`);
}

/** A group's bar. `estimate` is missing if the group has no item that the metric reads. */
export function groupLine(by, name, estimate, onclick) {
  const about = estimate && `95% interval ${points(estimate.low)}–${points(estimate.high)}`;
  const isFew = isTooFew(estimate?.n);
  return h(
    "button",
    { type: "button", class: `line${isFew ? " few" : ""}`, title: about, onclick },
    groupName(by, name),
    estimate ? bar(estimate) : h("span"),
    h("strong", {}, rate(estimate?.value ?? null, estimate?.n)),
    h("small", {}, estimate ? `of ${count(estimate.n)}` : "none"),
  );
}

export function breakdownChart(by, groups, onChoose) {
  const entries = Object.entries(groups).sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
  const isLong = entries.length > MOST_BARS;
  if (isLong) entries.sort(([, one], [, other]) => one.metrics.accuracy.value - other.metrics.accuracy.value);
  const metrics = [...new Set(entries.flatMap(([, group]) => Object.keys(group.metrics)))];
  const chart = h("div", { class: "stack tight" });

  function draw(metric) {
    const lines = entries.map(([name, group]) =>
      groupLine(by, name, group.metrics[metric], () => onChoose(by, name, metric)),
    );
    return fill(chart, someRows(lines), tooFewNote(entries.map(([, group]) => group.metrics[metric]?.n)));
  }

  const choices = metrics.map((name) => [name, title(name)]);
  const aside = metrics.length > 1 && select(`Metric by ${by}`, choices, "accuracy", draw);
  return card({ heading: `By ${by}${isLong ? ", least accurate first" : ""}`, aside }, draw("accuracy"));
}
