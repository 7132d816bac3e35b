// An audit's answers, the worst first.

import { markedAnswer, plainText, reasons } from "../check/answer.js";
import { part } from "../items/part.js";
import { internal } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { placeOf, quotes } from "../shared/evidence.js";
import { score } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { listCard } from "../shared/list.js";
import { caution, empty, failure } from "../shared/states.js";
import { aboutClaims, forBrowser } from "../shared/wording.js";

const OUTCOMES = [
  ["all", "All answers"],
  ["failed", "Failed"],
  ["passed", "Passed"],
  ["no_claims", "No claims"],
  ["empty", "Empty"],
  ["error", "In error"],
];

/** The card, with a method `showGroup(by, group)`. */
export function rowsCard(path) {
  return listCard({
    heading: "Answers, worst first",
    name: "outcome",
    choices: OUTCOMES,
    async get(query, signal) {
      const { total, rows } = await internal.get(`${path}/rows`, query, signal);
      return { total, items: rows };
    },
    drawItem: answerRow,
    drawNone: () => empty("No such answers", "Choose another outcome or group."),
  });
}

function answerRow(line) {
  const { id, outcome, status, claims = [] } = line;
  const failed = claims.filter((claim) => claim.status !== "supported").sort((one, other) => one.score - other.score);
  const standIn = h("span", { class: "quiet" }, line.error ? forBrowser(line.error) : line.question);
  const summary = h(
    "summary",
    { "data-key": `row ${id}` },
    outcome === "empty" ? badge("no_claims", "Empty") : badge(status ?? "error"),
    h(
      "span",
      { class: "gist", dir: "auto" },
      line.answer ? plainText(line, failed[0] ?? { start: 0, end: 300, text: "" }) : standIn,
    ),
    h("small", {}, `Row ${id}`, claims.length > 0 && ` · ${score(line.score)}`),
  );
  const ontoggle = () =>
    element.children.length === 1 && element.append(h("div", { class: "stack" }, details(line, failed)));
  const element = h("details", { class: "item answered", ontoggle }, summary);
  return element;
}

function details({ question, answer, tree, error, claims = [], warnings = [], columns = {} }, failed) {
  const cited = (claim) =>
    quotes(claim.citations.map((citation) => ({ text: citation.text, source: placeOf(citation) })));
  const explained = (claim) =>
    part(
      `Evidence for “${plainText({ answer, tree }, claim)}”`,
      reasons(claim, { answer, tree }),
      claim.citations.length > 0 ? cited(claim) : h("p", { class: "quiet" }, "Nothing in the evidence bears on it."),
    );
  const others = Object.entries(columns)
    .filter(([, value]) => value !== null && value !== "")
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`.slice(0, 100));
  return [
    error && failure({ message: error }),
    warnings.map((warning) => caution(aboutClaims(warning, claims))),
    question && part("Question", h("p", { class: "text", dir: "auto" }, question)),
    answer && part("Answer", markedAnswer({ answer, claims, tree })),
    (failed.length > 0 ? failed : claims).map(explained),
    h("small", {}, others.join(" · ")),
  ];
}
