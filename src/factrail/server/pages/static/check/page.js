// The Check page: an answer and its evidence on one side, the verdict on the other.

import { api } from "../shared/api.js";
import { button, card, field, pageHeading, row, submit } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { empty, region } from "../shared/states.js";
import { EXAMPLES } from "./examples.js";
import { verdictView } from "./verdict.js";

let page;

/** It is made once, so that what was typed survives a visit to another page. */
export function checkPage() {
  return (page ??= newPage());
}

function newPage() {
  const question = h("input", { type: "text", dir: "auto" });
  const answer = h("textarea", { rows: 5, required: true, dir: "auto" });
  const passages = passageFields();
  const useBase = h("input", { type: "checkbox", onchange: () => (passages.hidden = useBase.checked) });
  const result = region({ class: "stack result" });
  fill(result, empty("No verdict yet", "Paste an answer and its evidence, or pick an example."));

  async function check(event) {
    event?.preventDefault();
    const against = useBase.checked ? { kb: true } : { evidence: passages.read() };
    const asked = { answer: answer.value, question: question.value || null, ...against };
    await result.load(
      "Checking",
      () => api.post("check", asked),
      (verdict) => verdictView(asked, verdict),
    );
    if (result.getBoundingClientRect().top > innerHeight / 2) result.scrollIntoView();
  }

  function tryExample(example) {
    [question.value, answer.value] = [example.question, example.answer];
    useBase.checked = passages.hidden = false;
    passages.write(example.evidence);
    check();
  }

  const examples = EXAMPLES.map((example) => button(example.name, () => tryExample(example), { class: "chip" }));
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const fields = [
    h("div", { class: "row", role: "group", "aria-label": "Examples" }, h("small", {}, "Try"), examples),
    field("Question", question, "optional"),
    field("Answer", answer),
    passages,
    h(
      "div",
      { class: "row apart" },
      h("label", { class: "tick" }, useBase, "Use the knowledge base as evidence"),
      submit("Check"),
    ),
  ];
  const form = h("form", { onsubmit: check, onkeydown }, card({}, fields));
  return [
    pageHeading("Check an answer", "Does the evidence support it? Each claim is judged on its own."),
    h("div", { class: "pair uneven" }, form, result),
  ];
}

function passageFields() {
  const element = h("div", { class: "stack tight" });
  const areas = () => [...element.querySelectorAll("textarea")];
  const texts = () => areas().map((area) => area.value);

  function writeAndFocus(passages) {
    element.write(passages);
    areas().at(-1).focus();
  }

  element.write = (passages) => {
    const isOne = passages.length === 1;
    const fields = passages.map((text, place) => {
      const area = h("textarea", { rows: isOne ? 8 : 4, dir: "auto" }, text);
      return isOne ? field("Evidence", area, "text, Markdown or JSON") : field(`Evidence, passage ${place + 1}`, area);
    });
    const add = button("Add a passage", () => writeAndFocus([...texts(), ""]), { class: "link" });
    const remove = !isOne && button("Remove the last", () => writeAndFocus(texts().slice(0, -1)), { class: "link" });
    fill(element, fields, row(add, remove));
  };
  element.read = texts;
  element.write([""]);
  return element;
}
