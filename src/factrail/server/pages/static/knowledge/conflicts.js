// Pairs of current facts that contradict each other. A search takes a while, so it runs only when it is asked for.

import { api } from "../shared/api.js";
import { ignoreRepeats } from "../shared/clicks.js";
import { button, card, pager } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { count, plural } from "../shared/format.js";
import { action, caution, failure, note, region, waiting } from "../shared/states.js";
import { aboutFact } from "./place.js";

const [FACTS_A_REQUEST, PAGE_SIZE] = [20, 5];

/** The card, with `refresh()`. What a cancelled or failed search has found stays, and it can go on. */
export function conflictsCard(write, signal) {
  const list = region({ tabindex: -1 });
  let [search, running, offset] = [null, null, 0];

  function start() {
    running?.abort();
    [search, offset] = [{ found: new Map(), compared: 0, after: 0 }, 0];
    goOn();
  }

  async function goOn() {
    ignoreRepeats();
    const mine = (running = new AbortController());
    search.error = null;
    try {
      while (search.after !== null) {
        draw();
        const query = { after: search.after, limit: FACTS_A_REQUEST };
        const page = await api.get("kb/conflicts", query, AbortSignal.any([signal, mine.signal]));
        for (const each of page.conflicts) search.found.set([each.fact.id, each.other.id].sort().join(), each);
        Object.assign(search, { compared: search.compared + page.compared, count: page.count, after: page.next });
      }
    } catch (error) {
      if (!mine.signal.aborted) search.error = error;
    }
    if (running !== mine) return;
    running = null;
    draw();
  }

  function cancel() {
    ignoreRepeats();
    running.abort();
  }

  function draw(to = offset) {
    const found = [...search.found.values()];
    offset = to < found.length ? to : 0;
    const progress =
      search.count === undefined ? "no facts yet" : `${count(search.compared)} of ${plural(search.count, "fact")}`;
    let status = h(
      "p",
      { role: "status" },
      `${found.length > 0 ? plural(found.length, "conflict") : "No conflict"} found in ${plural(search.compared, "fact")}.`,
    );
    if (running) status = waiting(`Compared ${progress}`, button("Cancel", cancel));
    else if (search.after !== null) status = caution(`Stopped, having compared ${progress}.`, button("Go on", goOn));
    const lines = found.slice(offset, offset + PAGE_SIZE).map(line);
    list.show(
      search.error && failure(search.error),
      status,
      search.retracted,
      lines.length > 0 && h("ul", { class: "lines conflicts" }, lines),
      pager(offset, PAGE_SIZE, found.length, draw),
    );
    markIfStale();
  }

  function markIfStale() {
    list.outdate(
      search.isStale && "Out of date. The facts have changed since this search.",
      button("Look again", start),
    );
  }

  function line({ fact, other }) {
    const faults = h("div");
    function side(each) {
      const retract = action(faults, async () => {
        const change = await write(() => api.post("kb/retract", { ids: [each.id] }), element);
        const ended = new Set(change.ended.map(({ id }) => id));
        const copies = change.ended_count > 1 && `, with ${plural(change.ended_count - 1, "other")}`;
        search.retracted = note(["Retracted", copies, ": ", h("q", {}, each.text), " The history can undo it."]);
        for (const [key, pair] of search.found)
          if (ended.has(pair.fact.id) || ended.has(pair.other.id)) search.found.delete(key);
        draw();
        list.focus({ preventScroll: true });
      });
      const words = h("div", {}, h("span", { dir: "auto" }, each.text), h("small", {}, aboutFact(each)));
      return h(
        "div",
        { class: "side" },
        words,
        button("Retract", retract, {
          class: "link",
          "aria-label": `Retract from the conflict: ${each.text}`,
          "data-key": null,
        }),
      );
    }
    return h("li", {}, side(other), side(fact), faults);
  }

  function refresh() {
    if (!search) return;
    search.retracted = search.retracted?.remove();
    search.isStale = true;
    markIfStale();
  }

  const advice = h(
    "small",
    {},
    "Facts that contradict each other can each support an answer. The model can miss some, and can be wrong.",
  );
  const element = card({ heading: "Conflicts", aside: button("Look for conflicts", start) }, advice, list);
  return Object.assign(element, { refresh });
}
