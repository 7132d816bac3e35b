// The changes to the base, or to one fact, each of which can be undone.

import { api } from "../shared/api.js";
import { button, card } from "../shared/controls.js";
import { fill, h, reveal } from "../shared/dom.js";
import { count, moment } from "../shared/format.js";
import { action, empty, region } from "../shared/states.js";

const [FIRST_CHANGES, MOST_CHANGES, FACTS_SHOWN] = [8, 1000, 3];
const ACTIONS = { add: "Addition", edit: "Correction", retract: "Retraction" };

/** The card, with `refresh()` and `showFact(fact)`. */
export function historyCard(onChange) {
  const [filter, list] = [h("div"), region()];
  let shown = { fact: null, limit: FIRST_CHANGES };

  function refresh(change = {}) {
    shown = { ...shown, ...change };
    const { fact, limit } = shown;
    const clear = () => refresh({ fact: null });
    fill(filter, fact && button(`Fact ${fact} ×`, clear, { class: "chip on", "aria-label": "Show every change" }));
    list.load(
      "Loading the history",
      () => api.get("kb/history", shown),
      ({ changes }) => {
        if (changes.length === 0)
          return empty("No changes yet", "Each addition, correction and retraction is listed here.");
        const older = () => refresh({ limit: Math.min(limit * 5, MOST_CHANGES) });
        const hasMore = changes.length === limit && limit < MOST_CHANGES;
        const lines = changes.map((each) => changeLine(each, onChange));
        return [
          h("ul", { class: "lines changes" }, lines),
          hasMore && button("Show older changes", older, { class: "link" }),
        ];
      },
    );
  }

  function showFact({ id }) {
    refresh({ fact: id });
    reveal(element);
  }

  refresh();
  const element = card({ heading: "History", aside: filter }, list);
  return Object.assign(element, { refresh, showFact });
}

function changeLine(change, onChange) {
  const messages = h("div");
  const undo = action(messages, () => api.post("kb/undo", { change: change.id }).then(onChange));
  const what = change.undoes ? `Undo of change ${change.undoes}` : ACTIONS[change.action];
  return h(
    "li",
    {},
    h("div", {}, h("strong", {}, what), h("small", {}, `Change ${change.id} · ${moment(change.at)}`)),
    button("Undo", undo, { class: "link", "aria-label": `Undo change ${change.id}`, "data-key": `undo ${change.id}` }),
    h(
      "div",
      { class: "difference" },
      some("del", change.ended, change.ended_count),
      some("ins", change.added, change.added_count),
    ),
    messages,
  );
}

function some(tag, facts, total) {
  const lines = facts.slice(0, FACTS_SHOWN).map((fact) => h(tag, { dir: "auto" }, fact.text));
  return [lines, total > FACTS_SHOWN && h("small", {}, `and ${count(total - FACTS_SHOWN)} more`)];
}
