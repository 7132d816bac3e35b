// A run's report: its metrics, and its breakdowns as charts.

import { bar, breakdownChart, rate, tooFewNote } from "../charts/bars.js";
import { curveChart } from "../charts/curve.js";
import { heatMap, isHans } from "../charts/heatmap.js";
import { tile } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { count, duration, points, someOf, title } from "../shared/format.js";
import { caution } from "../shared/states.js";

export function figures(report, onChoose) {
  const tiles = Object.entries(report.metrics).map(([name, estimate]) =>
    tile(
      title(name),
      rate(estimate.value, estimate.n),
      `${points(estimate.low)}–${points(estimate.high)}, of ${count(estimate.n)}`,
      bar(estimate),
    ),
  );
  const breakdowns = Object.entries(report.breakdowns).filter(([, groups]) => Object.keys(groups).length > 1);
  const hasHeatMap = report.breakdowns.subcase && isHans(report.breakdowns.subcase);
  const charts = [
    hasHeatMap && heatMap(report.breakdowns.subcase, onChoose),
    report.curve?.length > 0 && curveChart(report),
    breakdowns.map(([by, groups]) => !(hasHeatMap && by === "subcase") && breakdownChart(by, groups, onChoose)),
  ];
  return [
    report.warnings.map((warning) => caution(warning)),
    h("div", { class: "tiles" }, tiles),
    h(
      "p",
      { class: "quiet" },
      notes(report, breakdowns.length > 0)
        .filter(Boolean)
        .join(" "),
    ),
    tooFewNote(Object.values(report.metrics).map(({ n }) => n)),
    h("div", { class: "charts" }, charts),
  ];
}

function notes({ breakdowns, latency, left_out: leftOut, spoiled, usage, options }, hasBars) {
  return [
    "Ranges are 95% intervals.",
    Object.keys(breakdowns.set ?? {}).length > 1 &&
      "Every metric but accuracy is the mean over the sets that define it.",
    latency &&
      `An item took ${duration(latency.median)} at the median, and ${duration(latency.p95)} at the 95th percentile.`,
    ...Object.entries(leftOut).map(
      ([reason, ids]) => `Rows with ${reason}: ${count(ids.length)} (${someOf(ids, 10)}).`,
    ),
    spoiled?.length > 0 && `Spoiled cases, whose chain another case's edit changes: ${count(spoiled.length)}.`,
    options.create_negatives && "The wrong answers were generated. Any in the file were not used.",
    Object.keys(usage).length > 0 &&
      `LLM use: ${Object.entries(usage)
        .map(([name, used]) => `${count(used)} ${name.replaceAll("_", " ")}`)
        .join(", ")}.`,
    hasBars && "Choose any group to see its failing items.",
  ];
}
