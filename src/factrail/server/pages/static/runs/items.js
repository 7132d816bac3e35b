// A run's items, a page at a time, narrowed by outcome and by group.

import { isOfChecker, itemRow } from "../items/row.js";
import { currentAddress, remember } from "../shared/address.js";
import { button, card, pager, row, select } from "../shared/controls.js";
import { fill, h, reveal } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { empty, region } from "../shared/states.js";

export const PAGE_SIZE = 20;

const OUTCOMES = [
  ["all", "All items"],
  ["failing", "Failing"],
  ["right", "Right"],
  ["error", "In error"],
];
const OUTCOMES_OF_CHECKS = [
  ["false_block", "False blocks"],
  ["miss", "Misses"],
];
// The items that count against a metric which reads only one label, or only one decision.
const FAILURES_OF = {
  positive_accuracy: "false_block",
  entailment_accuracy: "false_block",
  false_block_rate: "false_block",
  precision: "false_block",
  negative_accuracy: "miss",
  non_entailment_accuracy: "miss",
  recall: "miss",
};

/** The card, with a method `showFailing(by, group, metric)`. */
export function itemsCard(source, run) {
  const outcomes = isOfChecker(run.benchmark) ? OUTCOMES.toSpliced(2, 0, ...OUTCOMES_OF_CHECKS) : OUTCOMES;
  const [filters, list] = [row(), region()];
  const { query } = currentAddress();
  const outcome = outcomes.find(([name]) => name === query.get("outcome"))?.[0] ?? "all";
  let filter = { outcome, by: query.get("by"), group: query.get("group") };

  function narrow(change) {
    filter = { ...filter, ...change };
    remember({ ...filter, outcome: filter.outcome === "all" ? null : filter.outcome });
    draw(0);
  }

  function draw(offset) {
    const group = groupChip(filter, () => narrow({ by: null, group: null }));
    fill(
      filters,
      group,
      select("Outcome", outcomes, filter.outcome, (chosen) => narrow({ outcome: chosen })),
    );
    const get = (signal) => source.items({ ...filter, offset, limit: PAGE_SIZE }, signal);
    list.load("Loading the items", get, ({ total, items }) => {
      if (run.n === 0) return empty("No items yet", "The run stopped before its first result.");
      if (total === 0)
        return empty(
          filter.outcome === "failing" ? "None failed" : "No such items",
          "Choose another outcome or group.",
        );
      return itemPage(
        items.map((item) => itemRow(run.benchmark, item)),
        offset,
        total,
        draw,
      );
    });
  }

  draw(0);
  const element = card({ heading: "Items", aside: filters }, list);
  element.showFailing = (by, group, metric) => {
    narrow({ outcome: FAILURES_OF[metric] ?? "failing", by, group });
    reveal(element);
  };
  return element;
}

export function groupChip({ by, group }, onClear) {
  return (
    by && button(`${by}: ${group} ×`, onClear, { class: "chip on", "aria-label": `Clear the filter ${by}: ${group}` })
  );
}

export function itemPage(rows, offset, total, onMove) {
  const footer = pager(offset, PAGE_SIZE, total, onMove) ?? h("span", { class: "quiet" }, plural(total, "item"));
  return [h("div", { class: "items" }, rows), footer];
}
