// Pairs of current facts that contradict each other. A search takes a while, so it runs only when it is asked for.

import { api } from "../shared/api.js";
import { ignoreRepeats } from "../shared/clicks.js";
import { button, card, pager } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { draft } from "../shared/drafts.js";
import { count, plural } from "../shared/format.js";
import { action, caution, failure, note, region, waiting } from "../shared/states.js";
import { currentVersion } from "../shared/version.js";
import { confirmRetraction } from "./changes.js";
import { aboutFact } from "./place.js";

const [FACTS_A_REQUEST, PAGE_SIZE] = [20, 5];

/** The card, with `refresh()`. What a search has found stays if it is cancelled, fails or is left, and it can go on. */
export function conflictsCard(write, signal) {
  const list = region({ tabindex: -1 });
  // The pairs that were `found`, how far the search has come, and the `version` of the base that this is true of.
  const search = draft("conflicts", null);
  const update = (changes) => (search.value = { ...search.value, ...changes });
  let [running, offset, error, retracted, isStale] = [null, 0, null, null, false];

  function start() {
    running?.abort();
    search.value = { found: [], compared: 0, after: 0 };
    [offset, retracted, isStale] = [0, null, false];
    goOn();
  }

  async function goOn() {
    ignoreRepeats();
    const mine = (running = new AbortController());
    const stop = AbortSignal.any([signal, mine.signal]);
    error = null;
    try {
      draw();
      if (!search.value.version) update({ version: await currentVersion(stop) });
      while (search.value.after !== null) {
        const page = await api.get("kb/conflicts", { after: search.value.after, limit: FACTS_A_REQUEST }, stop);
        const found = distinct([...search.value.found, ...page.conflicts]);
        update({ found, compared: search.value.compared + page.compared, count: page.count, after: page.next });
        draw();
      }
    } catch (cause) {
      if (!stop.aborted) error = cause;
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
    const { found, compared, count: total, after } = search.value;
    offset = to < found.length ? to : 0;
    const progress = total === undefined ? "no facts yet" : `${count(compared)} of ${plural(total, "fact")}`;
    let status = h(
      "p",
      { role: "status" },
      `${found.length > 0 ? plural(found.length, "conflict") : "No conflict"} found in ${plural(compared, "fact")}.`,
    );
    if (running) status = waiting(`Compared ${progress}`, button("Cancel", cancel));
    else if (after !== null) status = caution(`Stopped, having compared ${progress}.`, button("Go on", goOn));
    const lines = found.slice(offset, offset + PAGE_SIZE).map(line);
    list.show(
      error && failure(error),
      status,
      retracted,
      lines.length > 0 && h("ul", { class: "lines conflicts" }, lines),
      pager(offset, PAGE_SIZE, found.length, draw),
    );
    markIfStale();
  }

  function markIfStale() {
    list.outdate(isStale && "Out of date. The facts have changed since this search.", button("Look again", start));
  }

  function line({ fact, other }) {
    const faults = h("div");
    function side(each) {
      const retract = action(faults, async () => {
        if (!(await confirmRetraction(each))) return;
        const change = await write(() => api.post("kb/retract", { ids: [each.id] }), element);
        const ended = new Set(change.ended.map(({ id }) => id));
        const copies = change.ended_count > 1 && `, with ${plural(change.ended_count - 1, "other")}`;
        retracted = note(["Retracted", copies, ": ", h("q", {}, each.text), " The history can undo it."]);
        update({ found: search.value.found.filter((pair) => !ended.has(pair.fact.id) && !ended.has(pair.other.id)) });
        if (!isStale) update({ version: await currentVersion(signal).catch(() => search.value.version) });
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
    if (!search.value) return;
    retracted = retracted?.remove();
    isStale = true;
    markIfStale();
  }

  if (search.value) {
    draw();
    currentVersion(signal).then((version) => (search.value.version ?? version) !== version && refresh(), refresh);
  }

  const advice = h(
    "small",
    {},
    "Facts that contradict each other can each support an answer. The model can miss some, and can be wrong.",
  );
  const element = card({ heading: "Conflicts", aside: button("Look for conflicts", start) }, advice, list);
  return Object.assign(element, { refresh });
}

/** A pair can be found twice, once for each of its facts. */
function distinct(pairs) {
  return [...new Map(pairs.map((pair) => [[pair.fact.id, pair.other.id].sort().join(), pair])).values()];
}
