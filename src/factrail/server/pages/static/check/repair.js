// The answer as the guard would repair it, word by word.

import { button, card } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { score } from "../shared/format.js";
import { caution } from "../shared/states.js";

const TAGS = { kept: "span", removed: "del", added: "ins" };

/** `original` is the verdict that the repair was made for, and `verdict` the same at the slider's threshold. */
export function repairCard(original, verdict, checkAgain) {
  if (verdict.passed || verdict.claims.length === 0) return null;
  const heading = "Repaired answer";
  // A higher threshold could fail the repair itself, whose score is not known here.
  const isSame = verdict.claims.every((claim, place) => claim.status === original.claims[place].status);
  if (!isSame || verdict.threshold > original.threshold) {
    const again = button(`Repair at ${score(verdict.threshold)}`, checkAgain);
    return card({ heading }, caution("A repair holds only for the threshold that it was made at.", again));
  }
  if (original.diff.length === 0)
    return card({ heading }, h("p", { class: "quiet" }, "No part of it could be repaired or kept."));

  const { text, action } = original.output;
  const outcome = h("div", { role: "status" });
  const runs = original.diff.map(({ change, text }) => h(TAGS[change], {}, text));
  const how = action === "trim" ? "What could not be corrected is cut out. " : "";
  return card(
    { heading, aside: button("Copy", () => copy(text, outcome)) },
    h("p", { class: "text diff", dir: "auto" }, runs),
    h("small", {}, `${how}This version passed a check of its own. Read it before you use it.`),
    outcome,
  );
}

async function copy(text, outcome) {
  try {
    await navigator.clipboard.writeText(text);
    fill(outcome, h("small", {}, "Copied."));
  } catch {
    // A page that is not on localhost or HTTPS has no clipboard.
    const area = h("textarea", { rows: 4, readonly: true, "aria-label": "The repaired answer" }, text);
    fill(outcome, h("small", {}, "The browser did not allow it. Copy it from here."), area);
    area.select();
  }
}
