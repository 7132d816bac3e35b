// What a change did or would do, as every part of the page shows it.

import { api } from "../shared/api.js";
import { dialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { count, plural } from "../shared/format.js";
import { caution } from "../shared/states.js";
import { aboutFact } from "./place.js";

const QUOTED = 5;

/** The facts that went and came. `shown` is how many of each to list. */
export function difference(
  { ended, added, ended_count: endedCount, added_count: addedCount },
  shown = 3,
  isNarrowed = false,
) {
  function some(tag, facts, total) {
    const line = (fact) =>
      h(tag, { dir: "auto" }, fact.text, (fact.source || fact.context) && [" ", h("small", {}, aboutFact(fact))]);
    const left = total - Math.min(facts.length, shown);
    const verb = tag === "ins" ? "added" : "taken out";
    const rest = isNarrowed ? plural(left, "other") : `${count(left)} more`;
    return [
      facts.slice(0, shown).map(line),
      left > 0 && h("small", {}, `${facts.length > 0 ? "and " : ""}${rest} ${verb}`),
    ];
  }
  return h("div", { class: "difference" }, some("del", ended, endedCount), some("ins", added, addedCount));
}

/** Whether to retract `fact`. Its copies would go with it, so if it has any, the user is shown them and asked. */
export async function confirmRetraction(fact) {
  const preview = await api.post("kb/retract", { ids: [fact.id], dry_run: true });
  if (preview.ended_count <= 1) return true;
  return dialog(
    `Retract all ${count(preview.ended_count)} copies of this fact?`,
    "Retract all",
    h("p", {}, "The copies of a sentence are retracted together. The history can undo it."),
    difference(preview, 10),
  );
}

export function totals({ added_count: added, ended_count: ended }) {
  if (added + ended === 0) return "Nothing changed.";
  return `${plural(added, "fact")} added${ended > 0 ? `, ${count(ended)} taken out` : ""}.`;
}

/** What the command line would note beside a change. */
export function remarks(change) {
  const {
    held,
    held_count: heldCount,
    still_current: stillCurrent,
    conflicts,
    uncompared_count: uncompared,
    warnings = [],
  } = change;
  const quoted = (facts) => facts.slice(0, QUOTED).map((fact) => h("q", {}, fact.text));
  return [
    warnings.map((warning) => caution(warning)),
    heldCount > 0 && caution([`An earlier correction holds back ${plural(heldCount, "sentence")}: `, quoted(held)]),
    stillCurrent.length > 0 && caution(["These stay in force, and may be out of date: ", quoted(stillCurrent)]),
    conflicts
      .slice(0, QUOTED)
      .map(({ fact, other }) =>
        caution([quoted([fact]), " may contradict ", quoted([other]), ` (${aboutFact(other)}), which stays in force.`]),
      ),
    conflicts.length > QUOTED &&
      caution(`There are ${count(conflicts.length - QUOTED)} more. Look for conflicts to see them all.`),
    uncompared > 0 &&
      caution(`Not compared with the others: ${plural(uncompared, "new fact")}. Look for conflicts to do that.`),
  ];
}

/** What was said of one change may not hold after the next. A failure stays. */
export function forgetRemarks(messages) {
  for (const notice of messages.querySelectorAll(".notice:not(.bad)")) notice.remove();
}
