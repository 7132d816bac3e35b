// A verdict: the decision, the threshold, the marked answer, and the evidence of the chosen claim.

import { card, row } from "../shared/controls.js";
import { fill, h, scrollWithin } from "../shared/dom.js";
import { evidenceView, quotes, scrollToCitation } from "../shared/evidence.js";
import { plural, score } from "../shared/format.js";
import { badge, iconOf, toneOf } from "../shared/icons.js";
import { caution } from "../shared/states.js";
import { markedAnswer, reasons } from "./answer.js";
import { atThreshold } from "./decide.js";

/** `asked` holds the `answer` and the `evidence` that were checked. Without evidence, the knowledge base was. */
export function verdictView(asked, original) {
  const banner = h("div", { role: "status" });
  const [pins, thresholdShown] = [
    h("div", { class: "pins", "aria-hidden": true }),
    h("output", { "aria-hidden": true }),
  ];
  const [answer, judgement, evidence] = [h("div", { class: "scroller" }), h("div", { class: "stack tight" }), h("div")];
  let verdict = original;
  let chosen = verdict.claims.findIndex((claim) => claim.score === verdict.score);

  function drawDecision() {
    fill(banner, decision(verdict));
    fill(thresholdShown, score(verdict.threshold));
    fill(pins, verdict.claims.map(pin));
    fill(answer, markedAnswer(asked.answer, verdict.claims, chosen, turnTo));
    if (chosen >= 0) fill(judgement, claimJudgement(verdict.claims[chosen]));
  }

  function choose(place) {
    chosen = place;
    drawDecision();
    const { citations } = verdict.claims[chosen];
    const view = asked.evidence ? evidenceView(asked.evidence, citations) : quotes(citations);
    fill(evidence, citations.length === 0 && h("p", { class: "quiet" }, "Nothing in the evidence bears on it."), view);
    requestAnimationFrame(() => scrollToCitation(view, citations[0]));
  }

  function turnTo(place) {
    choose(place);
    judgement.scrollIntoView({ block: "nearest" });
  }

  function slide(event) {
    // At 0 even a claim with no evidence would pass.
    if (event.target.valueAsNumber === 0) event.target.value = 0.01;
    verdict = atThreshold(original, event.target.valueAsNumber);
    drawDecision();
  }

  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.01, value: verdict.threshold, oninput: slide });
  const threshold = h(
    "label",
    { class: "threshold" },
    h("span", {}, "Threshold ", thresholdShown),
    h("div", {}, pins, slider),
  );
  if (chosen >= 0) choose(chosen);
  else drawDecision();
  requestAnimationFrame(() => scrollWithin(answer, answer.querySelector('[aria-pressed="true"]')));
  const hint = verdict.claims.length > 1 && h("small", {}, "Choose any claim above");
  return [
    card(
      { kind: "verdict" },
      banner,
      verdict.warnings.map((warning) => caution(warning)),
      answer,
      chosen >= 0 && threshold,
    ),
    chosen >= 0 && card({ heading: "The claim and its evidence", aside: hint }, judgement, evidence),
  ];
}

function decision({ passed, status, claims, score: lowest }) {
  const failed = claims.filter((claim) => claim.status !== "supported").length;
  const outcome = passed ? "supported" : status === "no_claims" ? "unsupported" : status;
  let summary = "It makes no claim to check.";
  if (claims.length > 0) summary = `${claims.length - failed} of ${plural(claims.length, "claim")} supported.`;
  return h(
    "div",
    { class: `decision ${toneOf(outcome)}` },
    iconOf(outcome),
    h("div", {}, h("h2", {}, passed ? "The answer passes" : "The answer fails"), h("p", {}, summary)),
    h("div", { class: "figure" }, h("strong", {}, score(lowest)), h("small", {}, "lowest score")),
  );
}

function pin(claim) {
  return h("span", { class: toneOf(claim.status), style: { "--at": claim.score } }, iconOf(claim.status));
}

function claimJudgement(claim) {
  return [
    h("p", { class: "text", dir: "auto" }, claim.text),
    row(badge(claim.status), h("span", { class: "quiet" }, `Score ${score(claim.score)}`)),
    reasons(claim),
  ];
}
