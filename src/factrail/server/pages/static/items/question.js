// A question of an exam, with the solver's confidence in each choice and the evidence for it.

import { bar } from "../charts/bars.js";
import { h } from "../shared/dom.js";
import { quotes } from "../shared/evidence.js";
import { badge } from "../shared/icons.js";

export const question = {
  text: (item) => item.inputs.stem,

  expected: (item) => `The answer is ${item.expected.answer_key}`,

  reply: ({ output }) => `chose ${output.chosen.join(" or ") || "nothing"}`,

  details({ inputs, expected, output }) {
    const confidences = new Map(Object.entries(output.confidences ?? {}));
    const evidence = new Map(Object.entries(output.evidence ?? {}));
    // A confidence is any real number, so the bars span 0 to 1 and whatever else this question's confidences do.
    const [least, most] = [Math.min(0, ...confidences.values()), Math.max(1, ...confidences.values())];

    function choice({ label, text }) {
      const [isKey, isChosen] = [label === expected.answer_key, output.chosen?.includes(label)];
      const confidence = confidences.get(label);
      const marks = [isKey && badge("right", "Answer"), isChosen && badge(isKey ? "right" : "wrong", "Chosen")];
      return h(
        "li",
        {},
        h("span", { class: "letter" }, label),
        h("span", { class: "text" }, h("bdi", {}, text), " ", marks),
        confidence !== undefined && [
          bar({ value: (confidence - least) / (most - least || 1) }),
          h("strong", { title: confidence }, shortly(confidence)),
        ],
        evidence.get(label)?.length > 0 && quotes(evidence.get(label)),
      );
    }

    const isUncited = confidences.size > 0 && [...evidence.values()].flat().length === 0;
    return [
      h("ul", { class: "choices" }, inputs.choices.map(choice)),
      isUncited && h("p", { class: "quiet" }, "The solver gave no evidence for any choice."),
    ];
  },
};

/** A number of any size, in a few characters. */
function shortly(number) {
  const size = Math.abs(number);
  if (size >= 1e4 || (size > 0 && size < 0.001)) return number.toExponential(1);
  return Number(number.toFixed(size < 10 ? 3 : 1));
}
