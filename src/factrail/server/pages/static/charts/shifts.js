// How each group's accuracy moved between two runs: a ring for the first, a dot for the second.

import { card } from "../shared/controls.js";
import { h, svg } from "../shared/dom.js";
import { count, points, signedPoints } from "../shared/format.js";
import { along, groupName, isTooFew, someRows, tooFewNote } from "./bars.js";

export function shiftChart(by, groups, onChoose) {
  const size = ({ first, second }) => Math.abs(second - first);
  const entries = Object.entries(groups).sort(([, one], [, other]) => size(other) - size(one));
  const line = ([name, { n, first, second }]) =>
    h(
      "button",
      {
        type: "button",
        class: `line${isTooFew(n) ? " few" : ""}`,
        title: "Show its changed items.",
        onclick: () => onChoose(by, name, second < first),
      },
      groupName(by, name),
      shift(first, second),
      h("strong", {}, isTooFew(n) && "~", signedPoints(second - first)),
      h("small", {}, `${points(first)} → ${points(second)}, of ${count(n)}`),
    );
  const legend = h("span", { class: "legend" }, "○ first  ● second");
  return card(
    { heading: `By ${by}, largest change first`, aside: legend },
    someRows(entries.map(line)),
    tooFewNote(entries.map(([, { n }]) => n)),
  );
}

function shift(first, second) {
  return svg(
    "svg",
    { class: `shift ${second < first ? "bad" : second > first ? "good" : "plain"}`, height: 14, "aria-hidden": true },
    svg("line", { class: "track", x1: 0, x2: "100%", y1: 7, y2: 7 }),
    svg("line", { x1: along(first), x2: along(second), y1: 7, y2: 7 }),
    svg("circle", { class: "first", cx: along(first), cy: 7, r: 4.5 }),
    svg("circle", { cx: along(second), cy: 7, r: 3.5 }),
  );
}
