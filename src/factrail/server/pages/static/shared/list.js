// A card that lists items a page at a time, narrowed by one choice and by a group. The address keeps all three.

import { currentAddress, remember } from "./address.js";
import { button, card, pager, row, select } from "./controls.js";
import { fill, h, reveal } from "./dom.js";
import { plural, title } from "./format.js";
import { region } from "./states.js";

const PAGE_SIZE = 20;

/**
 * `name` is the parameter that holds one of `choices`. `get(query, signal)` gives a `total` and a page of `items`,
 * `drawItem` draws each, and `drawNone(choice)` stands in for none. `showGroup(by, group, choice)` turns to a group.
 */
export function listCard({ heading, name, choices, usual = choices[0][0], get, drawItem, drawNone }) {
  const [filters, list, { query }] = [row(), region(), currentAddress()];
  let view = {
    [name]: choices.find(([choice]) => choice === query.get(name))?.[0] ?? usual,
    by: query.get("by"),
    group: query.get("group"),
    offset: Math.max(0, parseInt(query.get("offset")) || 0),
  };

  function show(change) {
    view = { ...view, offset: 0, ...change };
    const { [name]: choice, by, group, offset } = view;
    // A run that arrives after the reader has left it must not change the address of another page.
    if (filters.isConnected) remember({ ...view, [name]: choice === usual ? null : choice, offset: offset || null });
    const chip = button(`${by}: ${group} ×`, () => show({ by: null, group: null }), {
      class: "chip on",
      "aria-label": `Clear the filter ${by}: ${group}`,
    });
    const choose = select(title(name), choices, choice, (chosen) => show({ [name]: chosen }));
    fill(filters, by && chip, choose);
    list.load("Loading the items", (signal) => get({ ...view, limit: PAGE_SIZE }, signal), draw);
  }

  function draw({ total, items }) {
    if (total === 0) return drawNone(view[name]);
    const footer = pager(view.offset, PAGE_SIZE, total, (offset) => show({ offset }));
    if (items.length === 0) queueMicrotask(() => show({}));
    return [
      h("div", { class: "items" }, items.map(drawItem)),
      footer ?? h("span", { class: "quiet" }, plural(total, "item")),
    ];
  }

  show(view);
  const element = card({ heading, aside: filters }, list);
  element.showGroup = (by, group, choice = usual) => {
    show({ [name]: choice, by, group });
    reveal(element);
  };
  return element;
}
