// A verdict: the decision, the threshold, the marked answer, the evidence of the chosen claim, and the repair.

import { button, card, row, select } from "../shared/controls.js";
import { fill, h, scrollWithin } from "../shared/dom.js";
import { citationsView } from "../shared/evidence.js";
import { plural, score } from "../shared/format.js";
import { badge, iconOf, toneOf } from "../shared/icons.js";
import { caution } from "../shared/states.js";
import { aboutClaims } from "../shared/wording.js";
import { markedAnswer, plainText, reasons } from "./answer.js";
import { atThreshold } from "./decide.js";
import { repairCard } from "./repair.js";

const PIN_WIDTH = 1 / 16;

/** `replies` are one answer, or each of a chat's. `threshold` is the draft that holds the slider's value. */
export function verdictView(replies, passages, threshold, checkAgain) {
  const [banner, others, warnings, repair] = [
    h("div", { role: "status" }),
    h("div"),
    h("div", { class: "stack tight" }),
    h("div", { class: "repair" }),
  ];
  const [pins, thresholdShown] = [h("div", { class: "pins", role: "group", "aria-label": "Scores" }), h("strong")];
  const [answer, details] = [h("div", { class: "scroller" }), h("div")];
  const decided = (reply) => atThreshold(reply, threshold.value ?? reply.threshold);
  const lowestOf = (list) => list.reduce((low, each, place) => (each.score < list[low].score ? place : low), 0);
  let [shown, chosen, evidence] = [];

  function draw() {
    const verdict = decided(replies[shown]);
    fill(banner, decision(replies.map(decided), verdict));
    fill(others, replies.length > 1 && select("Reply", replies.map(decided).map(replyChoice), String(shown), open));
    fill(
      warnings,
      verdict.warnings.map((warning) => caution(aboutClaims(warning, verdict.claims))),
    );
    fill(thresholdShown, score(verdict.threshold));
    fill(pins, pinsOf(verdict.claims, chosen, turnTo));
    const tables = () => [...answer.querySelectorAll(".scroller")];
    const scrolled = tables().map((table) => table.scrollLeft);
    fill(answer, markedAnswer(verdict, chosen, turnTo));
    tables().forEach((table, place) => (table.scrollLeft = scrolled[place] ?? 0));
    fill(details, verdict.claims.length > 0 && claimCard(verdict, chosen, evidence, turnTo));
    fill(repair, repairCard(replies[shown], verdict, checkAgain));
    control.hidden = replies.every((reply) => reply.claims.length === 0);
  }

  function choose(place) {
    const { claims, chat_passages: fromChat } = replies[shown];
    chosen = place;
    evidence = citationsView([...passages, ...fromChat], claims[place]?.citations ?? []);
    draw();
    requestAnimationFrame(() => scrollWithin(answer, answer.querySelector(".chosen")));
  }

  function open(place) {
    shown = Number(place);
    choose(lowestOf(replies[shown].claims));
  }

  function turnTo(place) {
    choose(place);
    details.querySelector(".judgement").scrollIntoView({ block: "nearest" });
  }

  function oninput() {
    // At 0 even a claim with no evidence would pass.
    if (slider.valueAsNumber === 0) slider.value = 0.01;
    threshold.value = slider.valueAsNumber;
    reset.hidden = false;
    draw();
  }

  function forget() {
    threshold.value = null;
    checkAgain();
  }

  const value = threshold.value ?? replies[0].threshold;
  const slider = h("input", { type: "range", "aria-label": "Threshold", min: 0, max: 1, step: 0.01, value, oninput });
  const reset = button("Reset", forget, {
    class: "link",
    hidden: threshold.value === null,
    "aria-label": "Reset the threshold",
  });
  const label = h("span", {}, "Threshold ", thresholdShown, reset);
  const control = h("div", { class: "threshold" }, label, h("div", {}, pins, slider));
  open(lowestOf(replies));
  return [card({ kind: "verdict" }, banner, others, warnings, answer, control), details, repair];
}

/** A chat fails if any reply does, whichever is on show. */
function decision(verdicts, { claims }) {
  const worst = verdicts.reduce((low, each) => (each.score < low.score ? each : low));
  const hasClaims = verdicts.some((verdict) => verdict.claims.length > 0);
  const [subject, failed] = [verdicts.length > 1 ? "chat" : "answer", verdicts.filter((each) => !each.passed).length];
  let [outcome, heading] = [failed ? worst.status : "supported", `The ${subject} ${failed ? "fails" : "passes"}`];
  if (failed && outcome === "no_claims") outcome = "unsupported";
  if (!failed && !hasClaims) [outcome, heading] = ["no_claims", "Nothing was checked"];
  const supported = claims.filter((claim) => claim.status === "supported").length;
  let summary = hasClaims
    ? `${supported} of ${plural(claims.length, "claim")} supported.`
    : "It makes no claim to check.";
  if (verdicts.length > 1) summary = `${verdicts.length - failed} of ${verdicts.length} replies pass.`;
  return h(
    "div",
    { class: `decision ${toneOf(outcome)}` },
    iconOf(outcome),
    h("div", {}, h("h2", {}, heading), h("p", {}, summary)),
    hasClaims && h("div", { class: "figure" }, h("strong", {}, score(worst.score)), h("small", {}, "lowest score")),
  );
}

function replyChoice({ passed, claims, answer }, place) {
  const outcome = !passed ? "fails" : claims.length > 0 ? "passes" : "makes no claim";
  return [String(place), `Reply ${place + 1} ${outcome}: ${answer.slice(0, 60)}`];
}

/** Claims whose pins would overlap share one, which leads to each in turn, and has the look of the lowest. */
function pinsOf(claims, chosen, onChoose) {
  const groups = [];
  for (const place of [...claims.keys()].sort((one, other) => claims[one].score - claims[other].score)) {
    const last = groups.at(-1);
    if (last && claims[place].score - claims[last[0]].score < PIN_WIDTH) last.push(place);
    else groups.push([place]);
  }
  return groups.map((places, spot) => {
    const lowest = claims[places[0]];
    const next = places[(places.indexOf(chosen) + 1) % places.length];
    const about = `Score ${score(lowest.score)}: ${places.length > 1 ? plural(places.length, "claim") : lowest.text}`;
    return button(places.length > 1 ? places.length : iconOf(lowest.status), () => onChoose(next), {
      class: `${toneOf(lowest.status)}${places.includes(chosen) ? " chosen" : ""}`,
      style: { "--at": lowest.score },
      title: about,
      "aria-label": about,
      "data-key": `pin ${spot}`,
    });
  });
}

function claimCard(verdict, chosen, evidence, onChoose) {
  const [{ claims }, claim] = [verdict, verdict.claims[chosen]];
  const after = [...claims.keys()].map((step) => (chosen + 1 + step) % claims.length).slice(0, -1);
  const failing = after.find((place) => claims[place].status !== "supported");
  const step = (label, place) => place !== undefined && button(label, () => onChoose(place), { class: "link" });
  const judgement = h(
    "div",
    { class: "stack tight judgement" },
    h("p", { class: "text", dir: "auto" }, plainText(verdict, claim)),
    row(badge(claim.status), h("span", { class: "quiet" }, `Score ${score(claim.score)}`)),
    claim.review &&
      h(
        "small",
        {},
        `An LLM reviewed it (${claim.review.result}). The checker gave ${score(claim.review.checker_score)}.`,
      ),
    reasons(claim, verdict),
  );
  const aside = row(step("Next failing claim", failing), step("Next claim", after[0]));
  return card({ heading: `Claim ${chosen + 1} of ${claims.length}`, aside }, judgement, evidence);
}
