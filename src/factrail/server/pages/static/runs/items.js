// A run's items, a page at a time, narrowed by outcome and by group.

import { isOfChecker, itemRow } from "../items/row.js";
import { listCard } from "../shared/list.js";
import { empty } from "../shared/states.js";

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
  const element = listCard({
    heading: "Items",
    name: "outcome",
    choices: isOfChecker(run.benchmark) ? OUTCOMES.toSpliced(2, 0, ...OUTCOMES_OF_CHECKS) : OUTCOMES,
    get: source.items,
    drawItem: (item) => itemRow(run.benchmark, item),
    drawNone: (outcome) =>
      run.n === 0
        ? empty("No items yet", "The run stopped before its first result.")
        : empty(outcome === "failing" ? "None failed" : "No such items", "Choose another outcome or group."),
  });
  element.showFailing = (by, group, metric) => element.showGroup(by, group, FAILURES_OF[metric] ?? "failing");
  return element;
}
