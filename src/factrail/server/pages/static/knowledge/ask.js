// Asking a question, and seeing the hops that answer it.

import { api } from "../shared/api.js";
import { chain } from "../shared/chain.js";
import { card, submit } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { draft, kept } from "../shared/drafts.js";
import { region } from "../shared/states.js";
import { forBrowser } from "../shared/wording.js";
import { placeOf } from "./place.js";

/** The card, with `refresh()` to ask the last question again and `suggest(question)` to fill in an empty box. */
export function askCard() {
  const placeholder = "Such as: Where does the CEO of Tessel Freight live?";
  const attributes = {
    type: "text",
    required: true,
    pattern: ".*\\S.*",
    "aria-label": "Question",
    placeholder,
    dir: "auto",
  };
  const input = kept("question", h("input", attributes));
  const result = region({ "aria-live": "polite" });
  const asked = draft("asked", null);
  let [question, isAnswered] = [null, false];

  function oninput() {
    result.outdate(isAnswered && input.value !== question && `This answers the earlier question: ${question}`);
  }

  async function load() {
    isAnswered = false;
    isAnswered = await result.load(
      "Following the facts",
      (signal) => api.post("ask", { question }, signal),
      answerView,
      ask,
    );
    oninput();
  }

  function ask(event) {
    event?.preventDefault();
    if (result.ariaBusy && question === input.value) return;
    question = asked.value = input.value;
    load();
  }

  if (asked.value === input.value) ask();
  const form = h("form", { class: "search", onsubmit: ask, oninput }, input, submit("Ask"));
  return Object.assign(card({ heading: "Ask" }, form, result), {
    refresh: () => question && load(),
    suggest(text) {
      if (input.value.trim()) return;
      input.write(text);
      ask();
    },
  });
}

function answerView({ answer, hops, missing, others, reason, unsupported_kind: kind }) {
  const links = hops.map(({ fact, ...hop }) => ({ ...hop, fact: fact?.text, place: fact && placeOf(fact) }));
  const none = kind ? "This kind of question cannot be answered." : "The facts do not say.";
  const also = others.length > 0 && h("small", {}, ` Also: ${others.join(", ")}`);
  return [
    h("p", { class: "reply" }, h("strong", {}, answer ?? none), also),
    reason && reason !== none && h("p", { class: "quiet" }, forBrowser(reason)),
    (hops.length > 0 || missing) && chain(links, missing),
  ];
}
