// The current facts, or those that a search finds, each of which can be corrected or retracted.

import { api } from "../shared/api.js";
import { button, card, row, submit } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { action, empty, region } from "../shared/states.js";
import { placeOf } from "./place.js";
import { SAMPLE } from "./sample.js";

const PAGE_SIZE = 20;

/** The card, with `refresh()`. */
export function factsCard({ onChange, onHistory, onSample }) {
  const [messages, list, size] = [h("div"), region({ tabindex: -1 }), h("span", { class: "quiet" })];
  const input = h("input", { type: "search", "aria-label": "Search the facts", placeholder: "Search the facts" });
  let query = "";
  let starts = [0];

  function changed() {
    // The control that had the focus is about to go.
    list.focus({ preventScroll: true });
    onChange();
  }

  const lines = (facts) =>
    h(
      "ul",
      { class: "lines facts" },
      facts.map((fact) => factLine(fact, changed, onHistory)),
    );

  function drawHits({ hits }) {
    fill(size, `Best ${hits.length}`);
    return hits.length > 0 ? lines(hits) : empty("No fact matches", "Try other words.");
  }

  function drawPage({ facts, count, next }) {
    fill(size, plural(count, "fact"));
    if (count === 0)
      return empty(
        "The base is empty",
        "Add facts of your own, or ",
        button("add a small sample", addSample, { class: "link" }),
        ".",
      );
    const step = (label, to) => button(label, () => to && refresh(to), { "aria-disabled": !to });
    const steps = [step("Previous", starts.length > 1 && starts.slice(0, -1)), step("Next", next && [...starts, next])];
    return [lines(facts), (next || starts.length > 1) && row(steps)];
  }

  function refresh(to = starts) {
    starts = to;
    if (query) list.load("Searching", () => api.get("kb/search", { query, limit: PAGE_SIZE }), drawHits);
    else
      list.load("Loading the facts", () => api.get("kb/facts", { after: starts.at(-1), limit: PAGE_SIZE }), drawPage);
  }

  function search(event) {
    event.preventDefault();
    query = input.value.trim();
    refresh([0]);
  }

  const addSample = action(messages, async () => {
    await api.post("kb/add", { facts: SAMPLE.facts, source: "sample" });
    changed();
    onSample(SAMPLE.question);
  });

  refresh();
  const oninput = (event) => input.value === "" && search(event);
  const form = h(
    "form",
    { class: "search", role: "search", onsubmit: search, oninput },
    input,
    submit("Search", { class: null }),
  );
  return Object.assign(card({ heading: "Facts", aside: size }, form, messages, list), { refresh });
}

function factLine(fact, onChange, onHistory) {
  const [line, messages] = [h("li"), h("div")];
  const send = (route, body) => action(messages, () => api.post(route, body()).then(onChange));
  const link = (label, onclick) => button(label, onclick, { class: "link", "aria-label": `${label}: ${fact.text}` });

  function show() {
    const about = [fact.context, placeOf(fact)].filter(Boolean).join(" · ");
    const text = h("span", { class: "text", dir: "auto" }, fact.text, " ", fact.is_edit && badge("edit"));
    const retract = link(
      "Retract",
      send("kb/retract", () => ({ ids: [fact.id] })),
    );
    const actions = row(
      link("Correct", correct),
      retract,
      link("History", () => onHistory(fact)),
    );
    return fill(line, h("div", {}, text, h("small", {}, about)), actions, messages);
  }

  function correct() {
    const input = h("input", { type: "text", value: fact.text, required: true, "aria-label": "The fact as it now is" });
    const leave = () => show().querySelector("button").focus();
    const onsubmit = send("kb/edit", () => ({ fact: input.value, replaces: [fact.id] }));
    const onkeydown = (event) => event.key === "Escape" && leave();
    fill(
      line,
      h("form", { class: "search", onsubmit, onkeydown }, input, submit("Save"), button("Cancel", leave)),
      messages,
    );
    input.select();
  }

  return show();
}
