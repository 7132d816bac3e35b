// Asking a question, and seeing the hops that answer it.

import { api } from "../shared/api.js";
import { chain } from "../shared/chain.js";
import { card, submit } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { region } from "../shared/states.js";
import { placeOf } from "./place.js";

/** The card, with `refresh()` to ask the last question again and `suggest(question)` to ask a new one. */
export function askCard() {
  const placeholder = "Start from a name, as in: Where does the CEO of Tessel Freight live?";
  const input = h("input", { type: "text", required: true, "aria-label": "Question", placeholder, dir: "auto" });
  const result = region({ class: "stack tight", "aria-live": "polite" });
  let question;

  function onsubmit(event) {
    event.preventDefault();
    element.suggest(input.value);
  }

  const element = card({ heading: "Ask" }, h("form", { class: "search", onsubmit }, input, submit("Ask")), result);
  element.refresh = () =>
    question && result.load("Following the facts", () => api.post("ask", { question }), answerView);
  element.suggest = (text) => {
    question = input.value = text;
    element.refresh();
  };
  return element;
}

function answerView({ answer, hops, missing, others }) {
  const links = hops.map(({ fact, ...hop }) => ({ ...hop, fact: fact?.text, place: fact && placeOf(fact) }));
  const also = others.length > 0 && h("small", {}, ` Also: ${others.join(", ")}`);
  return [h("p", { class: "reply" }, h("strong", {}, answer ?? "The facts do not say."), also), chain(links, missing)];
}
