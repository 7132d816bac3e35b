// Adding facts, and corrections, each of which shows what it would replace before it does.

import { api } from "../shared/api.js";
import { ignoreRepeats } from "../shared/clicks.js";
import { button, card, field, row, submit, tick } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { kept } from "../shared/drafts.js";
import { action, caution, failure, note, region } from "../shared/states.js";
import { difference, forgetRemarks, remarks, totals } from "./changes.js";
import { aboutFact } from "./place.js";

const LIST_MARKER = /^\s*(?:(?:[-*+–—]|\(?\d{1,3}[.)]|\(?[a-z]\))(?:\s+|$)|[•◦▪‣·]\s*)(?:\[[ x]\]\s+)?/;
const HEADING_OR_TABLE = /^\s*(?:#{1,6} |\|)/m;
const MOST_PREVIEWS = 10;
const QUESTIONS = {
  several: "may replace any of these. Tick those that it does, if any.",
  unsure: "may or may not replace these. Tick those that it does, if any.",
  partial: "corrects only a part of these. Write out the whole sentence, or tick one to replace all that it says.",
};

const factOf = (line) => line.replace(LIST_MARKER, "").trim();

/** The card, with `refresh()`. */
export function writingCard(write) {
  const [messages, previews] = [h("div", { class: "stack tight" }), region()];
  const text = kept("new facts", h("textarea", { rows: 4, dir: "auto", oninput: stopPreviewing }));
  const facts = () => [...new Set(text.value.split("\n").map(factOf).filter(Boolean))];
  const ticked = new Set();
  let isPreviewing = false;

  /** Only the lines that were stored leave the box, so that what was typed meanwhile stays. */
  function done(change, stored) {
    text.write(
      text
        .read()
        .split("\n")
        .filter((line) => !stored.includes(factOf(line)))
        .join("\n")
        .trimStart(),
    );
    const summary = change.id ? totals(change) : "Nothing changed: the knowledge base already says this.";
    fill(messages, note(summary), remarks(change));
  }

  async function add() {
    const [sent, whole] = [facts(), text.value];
    if (sent.length === 0) throw new Error("Type a fact first.");
    stopPreviewing();
    done(await write(() => api.post("kb/add", HEADING_OR_TABLE.test(whole) ? { text: whole } : { facts: sent })), sent);
  }

  function stopPreviewing() {
    isPreviewing = false;
    ticked.clear();
    previews.show();
  }

  async function previewOf(fact, signal) {
    try {
      return { fact, change: await api.post("kb/edit", { fact, dry_run: true }, signal) };
    } catch (error) {
      if (error.code !== "conflict" && error.code !== "invalid") throw error;
      return { fact, error };
    }
  }

  function preview() {
    const all = facts();
    isPreviewing = all.length > 0;
    async function get(signal) {
      const found = [];
      for (const fact of all.slice(0, MOST_PREVIEWS)) found.push(await previewOf(fact, signal));
      return found;
    }
    const rest = all.length > MOST_PREVIEWS && h("small", {}, "The other lines follow as you settle these.");
    previews.load("Looking for what it replaces", get, (found) => [found.map(previewView), rest]);
  }

  /** The previews are drawn again after each change, and must keep their ticks. */
  function tickFor(key) {
    const onchange = ({ target }) => (target.checked ? ticked.add(key) : ticked.delete(key));
    return h("input", { type: "checkbox", checked: ticked.has(key), "data-key": key, onchange });
  }

  function previewView({ fact, change, error }) {
    const faults = h("div");
    // Naming the facts makes the correction do what its preview showed, or else fail.
    const apply = (label, chosen) => {
      const onclick = action(faults, async () => {
        const body = { fact, replaces: chosen().map(({ id }) => id) };
        done(await write(() => api.post("kb/edit", body), element), [fact]);
        if (isPreviewing) preview();
        text.focus({ preventScroll: true });
      });
      return button(label, onclick, { class: "primary", "aria-label": `${label}: ${fact}`, "data-key": null });
    };
    const view = (...content) => h("div", { class: "stack tight preview" }, content, faults);
    if (error?.candidates?.length > 0) {
      const boxes = error.candidates.map(({ id }) => tickFor(`${id} ${fact}`));
      const label = (old) => h("span", {}, old.text, " ", h("small", {}, aboutFact(old)));
      const chosen = () => error.candidates.filter((_, place) => boxes[place].checked);
      const question = caution([h("q", {}, fact), ` ${QUESTIONS[error.reason] ?? QUESTIONS.several}`]);
      return view(
        question,
        error.candidates.map((old, place) => tick(label(old), boxes[place])),
        row(apply("Apply", chosen)),
      );
    }
    if (error) return view(h("q", {}, fact), failure(error));
    if (change.added_count + change.ended_count === 0)
      return view(h("p", {}, "The knowledge base already says ", h("q", {}, fact)));
    const isNew = change.ended_count === 0;
    const effect = h(
      "small",
      {},
      isNew ? "It would replace nothing. To replace a fact, find it and choose Correct." : "It would replace:",
    );
    return view(
      effect,
      difference(change, 10),
      remarks(change),
      row(apply(isNew ? "Add anyway" : "Replace", () => change.ended)),
    );
  }

  function onPreview() {
    ignoreRepeats();
    fill(messages, facts().length === 0 && failure({ message: "Type a correction first." }));
    preview();
  }

  const buttons = row(submit("Add"), button("Preview as a correction", onPreview));
  const form = h(
    "form",
    { class: "stack tight", onsubmit: action(messages, add) },
    field("New facts", text, "one a line"),
    buttons,
  );
  const element = card({}, form, messages, previews);

  function refresh() {
    forgetRemarks(messages);
    if (isPreviewing) preview();
  }

  return Object.assign(element, { refresh });
}
