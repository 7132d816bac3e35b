// Two runs side by side, on the items that they share.

import { shiftChart } from "../charts/shifts.js";
import { itemRow } from "../items/row.js";
import { currentAddress, remember } from "../shared/address.js";
import { api, internal } from "../shared/api.js";
import { card, pageHeading, row, select, tile } from "../shared/controls.js";
import { fill, h, reveal } from "../shared/dom.js";
import { count, moment, percent, plural, signedPoints, title } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { caution, empty, loaded, region } from "../shared/states.js";
import { groupChip, itemPage, PAGE_SIZE } from "./items.js";
import { backToRuns } from "./page.js";
import { dataOf, labelsOf } from "./view.js";

export function comparePage(firstId, secondId) {
  const path = `runs/${firstId}/comparison/${secondId}`;
  const get = (signal) =>
    Promise.all([
      internal.get(path, {}, signal),
      ...[firstId, secondId].map((id) => api.get(`runs/${id}`, {}, signal)),
    ]);
  const swap = h("a", { class: "button", href: `#/runs/${secondId}/${firstId}` }, "Swap");

  function draw([comparison, first, second]) {
    const { n, unpaired, errors, metrics, breakdowns } = comparison;
    const changes = changesCard(path, comparison);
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
        charts.map(([by, groups]) => shiftChart(by, groups, changes.showGroup)),
      ),
      changes,
    ];
  }

  const heading = pageHeading("Comparison", "How the second run differs from the first, item by item.", swap);
  return [backToRuns(), heading, loaded("Pairing the items", get, draw)];
}

function runCard(place, run) {
  const link = h("a", { href: `#/runs/${run.run}` }, h("strong", {}, run.system));
  const about = h("small", {}, `${dataOf(run)} · ${moment(run.started)}`);
  return card({}, h("div", { class: "stack tight" }, h("small", {}, place), link, about, labelsOf(run)));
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

function changesCard(path, comparison) {
  const [filters, list] = [row(), region()];
  const kinds = [
    ["broken", "Broken by the second"],
    ["fixed", "Fixed by the second"],
  ];
  const { query } = currentAddress();
  const usual = comparison.broken || !comparison.fixed ? "broken" : "fixed";
  const kind = kinds.find(([name]) => name === query.get("change"))?.[0] ?? usual;
  let filter = { change: kind, by: query.get("by"), group: query.get("group") };

  function draw(offset, change = {}) {
    filter = { ...filter, ...change };
    remember(change);
    const group = groupChip(filter, () => draw(0, { by: null, group: null }));
    fill(
      filters,
      group,
      select("Change", kinds, filter.change, (chosen) => draw(0, { change: chosen })),
    );
    const get = (signal) => internal.get(`${path}/items`, { ...filter, offset, limit: PAGE_SIZE }, signal);
    list.load("Loading the items", get, ({ total, items }) => {
      if (total === 0)
        return empty("No such items", `The second run ${filter.change === "fixed" ? "fixed" : "broke"} none.`);
      return itemPage(
        items.map(({ first, second }) => itemRow(comparison.benchmark, second, first)),
        offset,
        total,
        draw,
      );
    });
  }

  draw(0);
  const heading = `${count(comparison.fixed)} fixed, ${count(comparison.broken)} broken`;
  const element = card({ heading, aside: filters }, list);
  element.showGroup = (by, group, isWorse) => {
    draw(0, { by, group, change: isWorse ? "broken" : "fixed" });
    reveal(element);
  };
  return element;
}
