// The current facts, each of which can be corrected or retracted. A changed one keeps its place on the page.

import { currentAddress, remember } from "../shared/address.js";
import { api, internal } from "../shared/api.js";
import { ignoreRepeats } from "../shared/clicks.js";
import { button, card, pager, row, submit } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { fill, h, reveal } from "../shared/dom.js";
import { draft } from "../shared/drafts.js";
import { count, plural } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { action, caution, empty, region } from "../shared/states.js";
import { confirmRetraction, difference, remarks } from "./changes.js";
import { aboutFact } from "./place.js";
import { SAMPLE } from "./sample.js";
import { searchForm } from "./search.js";

const PAGE_SIZE = 15;

/** The card, with `refresh()` and `showSource(name)`. */
export function factsCard(write, onHistory, onSample) {
  const [messages, list, aside] = [h("div"), region({ tabindex: -1 }), row()];
  const form = searchForm("Search the facts", () => refresh(0));
  // Each correction that is open, by its fact's id: the `fact`, and the `text` so far.
  const open = draft("corrections", {});
  // A row can be drawn again while its request is under way, and must still show a failure.
  const faultsOf = new Map();
  // An entry has a `fact`, and perhaps the `change` that it came or went by since the page was loaded.
  let [page, entries] = [null, []];
  const address = currentAddress().query;
  let [offset, source] = [Math.max(0, parseInt(address.get("offset")) || 0), address.get("source")];

  function refresh(to = offset) {
    const query = { words: form.input.value, source, offset: (offset = to), limit: PAGE_SIZE };
    if (form.isConnected) remember({ source, offset: offset || null });
    async function get(signal) {
      const found = await internal.get("kb/facts", query, signal);
      if (found.facts.length > 0 || query.offset === 0) return found;
      query.offset = offset = Math.max(0, Math.ceil(found.total / PAGE_SIZE) - 1) * PAGE_SIZE;
      return internal.get("kb/facts", query, signal);
    }
    list.load("Loading the facts", get, (found) => {
      [page, entries] = [
        { ...found, isNarrowed: Boolean(query.words.trim() || source) },
        found.facts.map((fact) => ({ fact })),
      ];
      return draw();
    });
  }

  function draw() {
    const chip =
      source && button(`${source} ×`, () => showSource(null), { class: "chip on", "aria-label": "Show every source" });
    fill(aside, chip, h("span", { class: "quiet" }, plural(page.total, "fact")));
    const elsewhere = Object.values(open.value).filter(
      ({ fact }) => !entries.some((each) => each.fact.id === fact.id && !each.isGone),
    );
    const lines = [...elsewhere.map(({ fact }) => ({ fact, isElsewhere: true })), ...entries].map(line);
    const isListed = (entry) => !entry.change;
    const move = (to) => refresh(to > offset ? offset + entries.filter(isListed).length : to);
    const sample = button("add a small sample", addSample, { class: "link" });
    const nothing = page.isNarrowed
      ? empty("No fact matches", "Try other words, or a part of a name.")
      : empty("The knowledge base is empty", "Add facts or documents of your own, or ", sample, ".");
    return [
      page.is_similar && page.total > 0 && h("small", {}, "No fact has all those words. These come closest."),
      lines.length > 0 && h("ul", { class: "lines facts" }, lines),
      entries.length === 0 && nothing,
      pager(offset, PAGE_SIZE, page.total, move),
    ];
  }

  function redraw(focusKey) {
    list.show(draw());
    if (focusKey) (list.querySelector(`[data-key="${focusKey}"]`) ?? list).focus({ preventScroll: true });
  }

  function setOpen(fact, text) {
    const { [fact.id]: _, ...others } = open.value;
    open.value = text === null ? others : { ...others, [fact.id]: { fact, text } };
  }

  /** Show a change to `fact` where that stands. */
  function showChange(fact, change) {
    const ended = new Set(change.ended.map(({ id }) => id));
    const successors = change.added.map((added) => ({ fact: added, change, was: fact }));
    const rest = entries.some((entry) => entry.fact.id === fact.id) ? entries : [{ fact }, ...entries];
    entries = rest.flatMap((entry) => {
      if (entry.fact.id === fact.id && successors.length > 0) return successors;
      return ended.has(entry.fact.id) ? { fact: entry.fact, change, isGone: true } : entry;
    });
    page.total += change.added_count - change.ended_count;
    // The row takes the focus, and not its Undo, which a second Enter would press.
    redraw(`changed ${change.id}`);
  }

  function line({ fact, change, was, isGone, isElsewhere }) {
    if (!faultsOf.has(fact.id)) faultsOf.set(fact.id, h("div"));
    const faults = faultsOf.get(fact.id);
    const link = (label, onclick) =>
      button(label, onclick, {
        class: "link",
        "aria-label": `${label}: ${fact.text}`,
        "data-key": `${label} ${fact.id}`,
      });
    if (open.value[fact.id] && !isGone) return h("li", {}, correctionForm(fact, faults, isElsewhere), faults);

    const undo =
      change &&
      link(
        "Undo",
        action(faults, () => write(() => api.post("kb/undo", { change: change.id }))),
      );
    const changed = change ? { class: "changed", tabindex: -1, "data-key": `changed ${change.id}` } : {};
    const copies = change?.ended_count > 1 ? `, with ${plural(change.ended_count - 1, "other")}` : "";
    if (isGone) {
      const outcome = h(
        "small",
        { role: "status" },
        `${change.action === "edit" ? "Replaced" : "Retracted"}${copies}. `,
        undo,
      );
      return h("li", changed, h("div", {}, h("del", { dir: "auto" }, fact.text), outcome), faults);
    }
    const retract = action(faults, async () => {
      if (await confirmRetraction(fact))
        showChange(fact, await write(() => api.post("kb/retract", { ids: [fact.id] }), element));
    });
    function correct() {
      ignoreRepeats();
      setOpen(fact, fact.text);
      redraw(`correction ${fact.id}`);
      document.activeElement.select();
    }
    const text = h("span", { class: "text", dir: "auto" }, fact.text, " ", fact.is_edit && badge("edit"));
    const about = was
      ? h("small", { role: "status" }, `Corrected${copies}. It said: ${was.text} `, undo)
      : h("small", {}, aboutFact(fact));
    const actions = row(
      link("Correct", correct),
      link("Retract", retract),
      link("History", () => onHistory(fact)),
    );
    return h("li", changed, h("div", {}, text, about), actions, h("div", {}, change && remarks(change), faults));
  }

  function correctionForm(fact, faults, isElsewhere) {
    function leave() {
      ignoreRepeats();
      setOpen(fact, null);
      redraw(`Correct ${fact.id}`);
    }
    const isChanged = () => open.value[fact.id].text.trim() !== fact.text;
    const discard = async () =>
      (!isChanged() || (await dialog("Discard this correction?", "Discard", open.value[fact.id].text))) && leave();
    const onsubmit = action(faults, async () => {
      if (!isChanged()) return leave();
      const body = { fact: open.value[fact.id].text, replaces: [fact.id] };
      const preview = await api.post("kb/edit", { ...body, dry_run: true });
      if (
        preview.ended_count > 1 &&
        !(await dialog(`Replace ${count(preview.ended_count)} facts?`, "Replace", difference(preview, 10)))
      )
        return;
      const change = await write(() => api.post("kb/edit", body), element);
      const typedSince = open.value[fact.id]?.text ?? body.fact;
      setOpen(fact, null);
      if (typedSince !== body.fact) setOpen(change.added[0] ?? fact, typedSince);
      showChange(fact, change);
    });
    const input = h("textarea", {
      rows: 2,
      required: true,
      dir: "auto",
      "aria-label": `The correction of: ${fact.text}`,
      "data-key": `correction ${fact.id}`,
      oninput: () => setOpen(fact, input.value),
      onkeydown(event) {
        if (event.key !== "Enter" || event.isComposing) return;
        event.preventDefault();
        input.form.requestSubmit();
      },
      onkeyup: (event) => event.key === "Escape" && !isChanged() && leave(),
    });
    input.value = open.value[fact.id].text;
    const replaces = `Replaces: ${fact.text}`;
    return h(
      "form",
      { class: "stack tight correction", onsubmit },
      h(
        "div",
        { class: "search" },
        input,
        submit("Save", { "data-key": null }),
        button("Cancel", discard, { "data-key": null }),
      ),
      isElsewhere
        ? caution(`Not saved yet, for a fact that is not on this page. ${replaces}`)
        : h("small", {}, replaces),
    );
  }

  function showSource(name) {
    source = name;
    if (name) form.input.write("");
    refresh(0);
    if (name) reveal(element);
  }

  const addSample = action(messages, async () => {
    await write(() => api.post("kb/add", { facts: SAMPLE.facts, source: "sample" }));
    onSample(SAMPLE.question);
  });

  refresh();
  const element = card({ heading: "Facts", aside }, form, messages, list);
  return Object.assign(element, { refresh, showSource });
}
