// Adding facts, or giving a correction and letting the base find what it supersedes.

import { api } from "../shared/api.js";
import { button, card, field, row, submit } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { count, plural } from "../shared/format.js";
import { action, caution } from "../shared/states.js";

export function writingCard(onChange) {
  const messages = h("div", { class: "stack tight", role: "status" });
  const text = h("textarea", { rows: 3, required: true, dir: "auto" });

  function done(change) {
    const summary = `${plural(change.added_count, "fact")} added, ${count(change.ended_count)} superseded.`;
    fill(messages, h("p", { class: "quiet" }, change.id ? summary : "Nothing changed: the base already says this."));
    text.value = "";
    text.focus();
    onChange();
  }

  async function correct(fact, replaces) {
    try {
      done(await api.post("kb/edit", { fact, replaces }));
    } catch (error) {
      if (!error.candidates?.length) throw error;
      const choice = (old) =>
        button(
          old.text,
          action(messages, () => correct(fact, [old.id])),
          { class: "candidate" },
        );
      fill(messages, caution("Several facts could be meant. Which does it supersede?"), error.candidates.map(choice));
    }
  }

  const onsubmit = action(messages, async ({ submitter }) => {
    if (submitter.value === "correct") await correct(text.value);
    else done(await api.post("kb/add", { facts: text.value.split("\n").filter((line) => line.trim()) }));
  });
  const buttons = row(submit("Add"), submit("Add as a correction", { class: null, value: "correct" }));
  const advice = h("small", {}, "A correction supersedes the fact that says otherwise.");
  const form = h("form", { class: "stack tight", onsubmit }, field("New facts", text, "one a line"), buttons, advice);
  return card({}, form, messages);
}
