// Two runs side by side, on the items that they share.

import { shiftChart } from "../charts/shifts.js";
import { itemRow } from "../items/row.js";
import { api, internal } from "../shared/api.js";
import { button, card, pageHeading, row, tile } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { count, moment, percent, plural, signedPoints, title } from "../shared/format.js";
import { badge, runBadge } from "../shared/icons.js";
import { listCard } from "../shared/list.js";
import { caution, empty, poll, region } from "../shared/states.js";
import { backToRuns } from "./page.js";
import { dataOf, labelsOf } from "./view.js";

export function comparePage(firstId, secondId, signal) {
  const [messages, result] = [h("div"), region()];
  // From the runs' own ids, because `latest` can come to mean another.
  const pathOf = (first, second) => `runs/${first.run}/comparison/${second.run}`;
  const getRuns = (timeout) => Promise.all([firstId, secondId].map((id) => api.get(`runs/${id}`, {}, timeout)));
  const progressOf = (runs) => runs.map(({ run, status, n, errors }) => [run, status, n, errors]).join();
  const load = () => result.load("Pairing the items", get, draw);
  let shown = null;

  async function get(timeout) {
    // The runs come first, so that a result that arrives in between makes the comparison out of date.
    const runs = await getRuns(timeout);
    shown = progressOf(runs);
    return [runs, await internal.get(pathOf(...runs), {}, timeout)];
  }

  const swap = h("a", { class: "button", href: `#/runs/${secondId}/${firstId}` }, "Swap");

  function draw([[first, second], comparison]) {
    const { n, unpaired, errors, metrics, breakdowns } = comparison;
    const changes = changesCard(pathOf(first, second), comparison);
    const showGroup = (by, group, isWorse) => changes.showGroup(by, group, isWorse ? "broken" : "fixed");
    const charts = Object.entries(breakdowns).filter(([, groups]) => Object.keys(groups).length > 1);
    const ofEach = (each) => `${count(each.first)} of the first run and ${count(each.second)} of the second`;
    return [
      h("div", { class: "pair" }, runCard("First", first), runCard("Second", second)),
      unpaired.first + unpaired.second > 0 && caution(`Items without a partner are left out: ${ofEach(unpaired)}.`),
      errors.first + errors.second > 0 && caution(`Items in error count as wrong: ${ofEach(errors)}.`),
      comparison.warnings.map((warning) => caution(warning)),
      h("div", { class: "tiles" }, Object.entries(metrics).map(changeTile)),
      h("p", { class: "quiet" }, `Changes are in points, over ${plural(n, "shared item")}. Ranges are 95% intervals.`),
      h(
        "div",
        { class: "charts" },
        charts.map(([by, groups]) => shiftChart(by, groups, showGroup)),
      ),
      changes,
    ];
  }

  const heading = pageHeading("Comparison", "How the second run differs from the first, item by item.", swap);
  load();
  poll(3000, signal, messages, async (timeout) => {
    if (shown && progressOf(await getRuns(timeout)) !== shown)
      result.outdate("Out of date. A run has changed since this comparison.", button("Compare again", load));
  });
  return [backToRuns(), heading, messages, result];
}

function runCard(place, run) {
  const link = h("a", { href: `#/runs/${run.run}` }, h("strong", {}, run.system));
  const about = h("small", {}, `${dataOf(run)} · ${moment(run.started)} · `, h("code", {}, run.run));
  const content = [h("small", {}, place), row(link, runBadge(run)), about, labelsOf(run)];
  return card({}, h("div", { class: "stack tight" }, content));
}

function changeTile([name, { first, second, difference, lower_is_better: lowerIsBetter }]) {
  const { value, low, high } = difference;
  const isBetter = value < 0 === lowerIsBetter;
  let finding = badge("no_claims", "No clear change");
  if (low > 0 || high < 0) finding = isBetter ? badge("right", "Better") : badge("wrong", "Worse");
  const range = `${signedPoints(low)} to ${signedPoints(high)}`;
  return tile(
    title(name),
    signedPoints(value),
    range,
    h("span", {}, `${percent(first)} → ${percent(second)}`),
    finding,
  );
}

function changesCard(path, { benchmark, fixed, broken }) {
  return listCard({
    heading: `${count(fixed)} fixed, ${count(broken)} broken`,
    name: "change",
    choices: [
      ["broken", "Broken by the second"],
      ["fixed", "Fixed by the second"],
    ],
    usual: broken || !fixed ? "broken" : "fixed",
    get: (query, signal) => internal.get(`${path}/items`, query, signal),
    drawItem: ({ first, second }) => itemRow(benchmark, second, first),
    drawNone: (change) => empty("No such items", `The second run ${change === "fixed" ? "fixed" : "broke"} none.`),
  });
}
