// The Knowledge page: asking the base, reading it and changing it.

import { pageHeading } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { askCard } from "./ask.js";
import { factsCard } from "./facts.js";
import { historyCard } from "./history.js";
import { writingCard } from "./writing.js";

export function knowledgePage() {
  const onChange = () => [ask, facts, history].forEach((part) => part.refresh());
  const ask = askCard();
  const history = historyCard(onChange);
  const facts = factsCard({ onChange, onHistory: history.showFact, onSample: ask.suggest });
  return [
    pageHeading("Knowledge", "Facts that can be corrected. Answers follow the latest, and nothing is forgotten."),
    ask,
    h("div", { class: "pair leading" }, facts, h("div", { class: "stack" }, writingCard(onChange), history)),
  ];
}
