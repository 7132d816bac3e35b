// An item of a checker's benchmark: an answer, its evidence, and the decision.

import { markedAnswer, reasons } from "../check/answer.js";
import { h } from "../shared/dom.js";
import { evidenceView } from "../shared/evidence.js";
import { score } from "../shared/format.js";
import { marker } from "../shared/marks.js";
import { part } from "./part.js";

export const checked = {
  text: (item) => item.inputs.answer || h("span", { class: "quiet" }, "An empty answer"),

  expected: (item) => (item.expected.supported ? "Should pass" : "Should be blocked"),

  reply: ({ output }) => `${output.passed ? "passed" : "blocked"} at ${score(output.score)}`,

  details({ inputs, expected, output }) {
    const claims = output.claims ?? [];
    const withSpans = (spans) => {
      const ranges = spans.map(([start, end]) => ({ start, end }));
      return h("p", { class: "text", dir: "auto" }, marker(inputs.answer, ranges, "wrong")());
    };
    return [
      inputs.question && part("Question", h("p", { class: "text" }, questionText(inputs.question))),
      part(
        "Answer",
        claims.length > 0 ? markedAnswer({ answer: inputs.answer, claims }) : withSpans(output.spans ?? []),
        claims.map((claim) => reasons(claim)),
      ),
      expected.spans?.length > 0 && part("Labelled as wrong", withSpans(expected.spans)),
      part(
        "Evidence",
        evidenceView(
          inputs.evidence,
          claims.flatMap((claim) => claim.citations),
        ),
      ),
    ];
  },
};

/** A pair of HANS is short, and makes no sense without its premise. */
export const entailed = {
  ...checked,
  text: ({ inputs }) => [h("span", { class: "premise" }, inputs.evidence, " → "), inputs.answer],
};

function questionText(question) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  if (!Array.isArray(question)) return asText(question);
  return question.map(({ role, content }) => `${role}: ${asText(content ?? "")}`).join("\n");
}
