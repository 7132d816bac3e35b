// One run, wherever it is shown: on a page of the server, or in an exported file.

import { row } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { count, moment, plural, someOf, title } from "../shared/format.js";
import { runBadge } from "../shared/icons.js";
import { caution, failure, loaded, poll } from "../shared/states.js";
import { figures } from "./figures.js";
import { itemsCard } from "./items.js";
import { liveView } from "./live.js";

const ERRORS = { outcome: "error", offset: 0, limit: 200 };
const CAUSES_SHOWN = 5;

export const dataOf = (run) => someOf(run.files.map((path) => path.split(/[\\/]/).at(-1)));

/** What tells it from other runs of the same system and data. */
export const labelsOf = (run) =>
  h(
    "div",
    { class: "labels" },
    run.labels.map((label) => h("span", {}, label)),
  );

/**
 * `source` has `run()`, `report()` and `items(query)`. One that can act on the run has
 * `controls(run, messages, redraw)` and `isSolverDown(run)` too. `level` is the heading's tag.
 */
export function runView(source, signal, level = "h1") {
  const element = h("div", { class: "stack run" });
  let following = new AbortController();

  /** Another tab, or the command line, can resume or delete a run that has ended. */
  function follow(run, messages) {
    const stop = AbortSignal.any([signal, following.signal]);
    poll(5000, stop, messages, async (timeout) => {
      const now = await source.run(timeout);
      if (!stop.aborted && ["status", "n", "errors"].some((key) => now[key] !== run[key])) draw(now);
    });
  }

  function draw(run, held) {
    following.abort();
    following = new AbortController();
    const messages = h("div");
    const about = `${title(run.benchmark)} · ${dataOf(run)} · ${plural(run.total, "item")} · ${moment(run.started)}`;
    const heading = h(
      "header",
      { class: "heading" },
      h(
        "div",
        {},
        h(level, {}, run.system, " ", runBadge(run)),
        h("p", {}, about, " · ", h("code", {}, run.run)),
        labelsOf(run),
      ),
      row(source.controls?.(run, messages, draw)),
    );
    const isLive = run.status === "running" && source.controls;
    if (source.controls && !isLive) follow(run, messages);
    const body = held || (isLive ? liveView(source, run, signal, draw) : results(source, run));
    return fill(element, heading, messages, body);
  }

  return loaded("Loading the run", source.run, draw);
}

function results(source, run) {
  const items = itemsCard(source, run);
  return [
    run.failure && failure({ message: `The run broke off. ${run.failure}` }),
    run.n < run.total && caution(`These are ${count(run.n)} of the run's ${plural(run.total, "item")}.`),
    run.errors > 0 && caution(`Items in error count as wrong: ${count(run.errors)} of ${count(run.n)}.`),
    run.errors > 0 && loaded("Loading the errors", (signal) => source.items(ERRORS, signal), errorCauses),
    run.n > 0 && loaded("Working out the figures", source.report, (report) => figures(report, items.showFailing)),
    items,
  ];
}

function errorCauses({ total, items }) {
  const causes = [...Map.groupBy(items, (item) => item.error)];
  const shown = causes.slice(0, CAUSES_SHOWN).map(([cause, members]) => {
    const ids = members.map((item) => item.id);
    const which = total > items.length ? `${ids[0]} and others` : someOf(ids, 3);
    return failure({ message: `Error in ${ids.length > 1 ? "items" : "item"} ${which}: ${cause}` });
  });
  const hasMore = causes.length > CAUSES_SHOWN || total > items.length;
  return [shown, hasMore && h("small", {}, 'Choose "In error" below to see them all.')];
}
