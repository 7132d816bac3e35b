// A case of MQuAKE: its questions, and the chain behind each answer.

import { chain } from "../shared/chain.js";
import { h } from "../shared/dom.js";
import { part } from "./part.js";

export const edited = {
  text: (item) => item.inputs.questions[0],

  expected: (item) => `The answer is ${item.expected.answers[0]}`,

  reply({ output }) {
    const answers = new Set(output.answers.map((reply) => reply.answer).filter(Boolean));
    return answers.size > 0 ? `said ${[...answers].join(" or ")}` : "gave no answer";
  },

  details({ inputs, expected, output }) {
    const asked = (reply, place) =>
      part(
        `Question ${place + 1}`,
        h("p", {}, inputs.questions[place], " ", h("strong", {}, reply.answer ?? "No answer")),
        reply.hops && chain(reply.hops, reply.missing),
      );
    const path = expected.single_hops.map(([name]) => name).join(" → ");
    return [part("Expected chain", h("p", {}, path)), output.answers?.map(asked)];
  },
};
