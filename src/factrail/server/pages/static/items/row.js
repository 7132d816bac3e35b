// One item of a run, as a row that opens.

import { h } from "../shared/dom.js";
import { duration } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { caution, failure } from "../shared/states.js";
import { checked, entailed } from "./checked.js";
import { edited } from "./edited.js";
import { part } from "./part.js";
import { question } from "./question.js";

// For a benchmark that has no view of its own.
const asJson = {
  text: (item) => item.id,
  expected: (item) => `Expected ${JSON.stringify(item.expected)}`,
  reply: (item) => `credit ${item.credit}`,
  details: (item) =>
    ["inputs", "output"].map((name) => part(name, h("p", { class: "text" }, JSON.stringify(item[name], null, 2)))),
};

const KINDS = { "fact-checking": checked, grounding: checked, hans: entailed, exam: question, mquake: edited };

export const isOfChecker = (benchmark) => [checked, entailed].includes(KINDS[benchmark]);

/** With `earlier`, the same item's result in another run, the row tells of both. */
export function itemRow(benchmark, item, earlier) {
  const kind = KINDS[benchmark] ?? asJson;
  const reply = (result) => (result.error ? "ended in an error" : kind.reply(result));
  const replies = earlier ? `first ${reply(earlier)}, second ${reply(item)}` : reply(item);
  const summary = h(
    "summary",
    { "data-key": `item ${item.id}` },
    badge(item.error ? "error" : item.credit >= 1 ? "right" : item.credit > 0 ? "tied" : "wrong"),
    h("span", { class: "gist", dir: "auto" }, kind.text(item)),
    h("small", {}, `${kind.expected(item)} · ${replies}`),
  );
  const told = (result) => [
    result.error && failure({ message: result.error }),
    result.output.unparsed && caution(`The reply names no one choice. ${result.output.unparsed}`),
    kind.details(result),
  ];
  const side = (heading, result) => h("div", { class: "stack tight" }, h("h3", {}, heading), told(result));
  const both = () => h("div", { class: "pair" }, side("First run", earlier), side("Second run", item));
  const body = () => h("div", { class: "stack" }, earlier ? both() : told(item), footnote(item));
  const row = h("details", { class: "item", ontoggle: () => row.children.length === 1 && row.append(body()) }, summary);
  return row;
}

function footnote({ id, groups, seconds }) {
  const facts = [
    `Item ${id}`,
    ...Object.entries(groups).map((group) => group.join(": ")),
    seconds && duration(seconds),
  ];
  return h("small", {}, facts.filter(Boolean).join(" · "));
}
