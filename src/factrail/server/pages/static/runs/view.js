// One run, wherever it is shown: on a page of the server, or in an exported file.

import { row } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { count, moment, plural, someOf, title } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { caution, failure, loaded } from "../shared/states.js";
import { figures } from "./figures.js";
import { itemsCard } from "./items.js";
import { liveView } from "./live.js";

export const dataOf = (run) => someOf(run.files.map((path) => path.split(/[\\/]/).at(-1)));

/**
 * `source` has `run()`, `report()` and `items(query)`. One that can act on the run has
 * `controls(run, messages, redraw)` too. `level` is the heading's tag.
 */
export function runView(source, signal, level = "h1") {
  const element = h("div", { class: "stack loose run" });

  function draw(run) {
    const messages = h("div");
    const about = `${title(run.benchmark)} · ${dataOf(run)} · ${plural(run.total, "item")} · ${moment(run.started)}`;
    const heading = h(
      "header",
      { class: "heading" },
      h("div", {}, h(level, {}, run.system, " ", badge(run.status)), h("p", {}, about, " · ", h("code", {}, run.run))),
      row(source.controls?.(run, messages, draw)),
    );
    const isLive = run.status === "running" && source.controls;
    return fill(element, heading, messages, isLive ? liveView(source, run, signal, draw) : results(source, run));
  }

  return loaded("Loading the run", source.run, draw);
}

function results(source, run) {
  const items = itemsCard(source, run);
  return [
    run.failure && failure({ message: `The run broke off. ${run.failure}` }),
    run.n < run.total && caution(`These are ${count(run.n)} of the run's ${plural(run.total, "item")}.`),
    run.errors > 0 && caution(`Items in error count as wrong: ${count(run.errors)} of ${count(run.n)}.`),
    run.n > 0 && loaded("Working out the figures", source.report, (report) => figures(report, items.showFailing)),
    items,
  ];
}
