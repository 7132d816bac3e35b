// The changes to the base, or to the facts that are looked for. One that is in force can be undone.

import { api, internal } from "../shared/api.js";
import { button, card, pager } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { fill, h, reveal } from "../shared/dom.js";
import { moment, plural, someOf } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { action, empty, note, region } from "../shared/states.js";
import { difference } from "./changes.js";
import { searchForm } from "./search.js";

const PAGE_SIZE = 6;
const ACTIONS = { add: "Addition", edit: "Correction", retract: "Retraction" };

/** The card, with `refresh()` and `showFact(fact)`. */
export function historyCard(write) {
  const [filter, list] = [h("div"), region({ tabindex: -1 })];
  const form = searchForm("Search the history", () => show(null));
  let [fact, offset] = [null, 0];

  function refresh(to = offset) {
    const query = { fact: fact?.id, words: form.input.value, offset: (offset = to), limit: PAGE_SIZE };
    const isNarrowed = Boolean(fact || query.words.trim());
    fill(
      filter,
      fact &&
        note(
          ["Only ", h("q", {}, fact.text)],
          button("Show every change", () => show(null), { class: "link" }),
        ),
    );
    list.load(
      "Loading the history",
      (signal) => internal.get("kb/history", query, signal),
      ({ total, changes }) => {
        if (total === 0 && isNarrowed) return empty("No change matches", "Try other words, or a part of a name.");
        if (total === 0) return empty("No changes yet", "Each addition, correction and retraction is listed here.");
        const lines = changes.map((change) => changeLine(change, isNarrowed, undo));
        return [h("ul", { class: "lines changes" }, lines), pager(offset, PAGE_SIZE, total, refresh)];
      },
    );
  }

  async function undo(change) {
    await write(() => api.post("kb/undo", { change: change.id }));
    list.focus({ preventScroll: true });
  }

  function show(chosen) {
    fact = chosen;
    if (fact) form.input.write("");
    refresh(0);
    if (fact) reveal(element);
  }

  refresh();
  const element = card({ heading: "History" }, form, filter, list);
  return Object.assign(element, { refresh, showFact: show });
}

function changeLine(change, isNarrowed, undo) {
  const messages = h("div");
  const { id, added, ended, added_count: addedCount, ended_count: endedCount } = change;
  const isBatch = addedCount > 1 || endedCount > 1;
  const verb = change.is_redo ? "Redo" : "Undo";
  // A redo always asks, because it comes to stand where the undo was clicked.
  const onclick = action(messages, async () => {
    const reversed = { added: ended, ended: added, added_count: endedCount, ended_count: addedCount };
    const effects = [
      addedCount > 0 && `takes out ${plural(addedCount, "fact")}`,
      endedCount > 0 && `brings back ${plural(endedCount, "fact")}`,
    ];
    const effect = `In all, this ${effects.filter(Boolean).join(" and ")}.`;
    const heading = change.is_redo ? `Redo what change ${id} undid?` : `Undo all of change ${id}?`;
    if ((isBatch || change.is_redo) && !(await dialog(heading, verb, effect, difference(reversed, 5)))) return;
    await undo(change);
  });
  const control = change.is_in_force
    ? button(isBatch ? `${verb} all` : verb, onclick, {
        class: "link",
        "aria-label": `${verb}${isBatch ? " all of" : ""} change ${id}`,
        "data-key": null,
      })
    : badge("no_claims", "Undone");
  const what = change.undoes ? `Undo of change ${change.undoes}` : ACTIONS[change.action];
  const about = [`Change ${id}`, someOf(change.sources.map(({ name }) => name)), moment(change.at)]
    .filter(Boolean)
    .join(" · ");
  const heading = h("div", {}, h("strong", {}, what), h("small", {}, about));
  return h("li", {}, heading, control, difference(change, 3, isNarrowed), messages);
}
