// What is to be checked. The form's whole state is one draft, and whatever would be lost is set aside first.

import { internal } from "../shared/api.js";
import { ignoreRepeats } from "../shared/clicks.js";
import { button, card, field, row, submit, tick } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { draft } from "../shared/drafts.js";
import { DOCUMENTS, fileButton } from "../shared/files.js";
import { plural } from "../shared/format.js";
import { caution, note } from "../shared/states.js";
import { EXAMPLES } from "./examples.js";

const NO_TEXT = { question: "", answer: "", chat: "", passages: [{ text: "" }] };
const BLANK = { ...NO_TEXT, isChat: false, everyReply: false, userEvidence: false, useBase: false };
const CHAT_PLACEHOLDER = '[{"role": "user", "content": "…"}, {"role": "assistant", "content": "…"}]';
const asState = ({ name, evidence = [""], ...fields }) => ({
  ...BLANK,
  ...fields,
  passages: evidence.map((text) => ({ text })),
});
const textsOf = ({ question, answer, chat, passages }) =>
  [question, answer, chat, ...passages.map(({ text }) => text)].filter((text) => text.trim());
const isOwn = (state) =>
  ![BLANK, ...EXAMPLES.map(asState)].some((other) => textsOf(other).join("\0") === textsOf(state).join("\0"));

/** The form, with `read()`, which gives the body of a request and the passages in it. */
export function checkForm(onCheck, onChange) {
  const [state, setAside] = [draft("check", BLANK), draft("check set aside", [])];
  const [fields, ofBase, messages] = [h("div", { class: "stack" }), h("div"), h("div")];

  function change(changes) {
    state.value = { ...state.value, ...changes };
    onChange();
  }

  function redraw(changes) {
    change(changes);
    draw();
  }

  function replaceAll(next) {
    if (isOwn(state.value)) setAside.value = [...setAside.value, { whole: state.value }];
    fill(messages);
    redraw(next);
  }

  function remove(place) {
    ignoreRepeats();
    const { passages } = state.value;
    if (passages[place].text.trim()) setAside.value = [...setAside.value, { passage: passages[place], place }];
    redraw({ passages: passages.length > 1 ? passages.toSpliced(place, 1) : BLANK.passages });
    add.focus();
  }

  function asideNote(entry) {
    const settle = (isWanted) => () => {
      ignoreRepeats();
      setAside.value = setAside.value.filter((other) => other !== entry);
      if (isWanted && entry.whole) replaceAll(entry.whole);
      else redraw(isWanted ? { passages: state.value.passages.toSpliced(entry.place, 0, entry.passage) } : {});
    };
    const start = entry.whole ? textsOf(entry.whole)[0] : (entry.passage.source ?? entry.passage.text);
    const what = entry.whole ? "Set aside" : entry.isReplaced ? "Replaced" : "Removed";
    const words = `${what}: “${start.trim().slice(0, 40)}${start.length > 40 ? "…" : ""}”`;
    return note(
      words,
      button("Bring back", settle(true), { class: "link" }),
      button("Discard", settle(false), { class: "link" }),
    );
  }

  const text = (tag, name, attributes) =>
    Object.assign(
      h(tag, {
        dir: "auto",
        "data-key": name,
        oninput: ({ target }) => change({ [name]: target.value }),
        ...attributes,
      }),
      {
        value: state.value[name],
      },
    );
  const box = (name, label) =>
    tick(
      label,
      h("input", {
        type: "checkbox",
        checked: state.value[name],
        "data-key": name,
        onchange: ({ target }) => change({ [name]: target.checked }),
      }),
    );

  function passageField(passage, place, { length }) {
    const name = passage.source ?? (length === 1 ? "Evidence" : `Evidence, passage ${place + 1}`);
    const removal =
      (length > 1 || passage.source) &&
      button("Remove", () => remove(place), { class: "link", "aria-label": `Remove ${name}` });
    if (passage.source) return h("div", { class: "passage" }, fileView(passage), removal);
    const oninput = ({ target }) => change({ passages: state.value.passages.with(place, { text: target.value }) });
    const rows = length === 1 && !state.value.isChat ? 5 : 3;
    const area = h("textarea", { rows, dir: "auto", "data-key": `passage ${place}`, oninput }, passage.text);
    const hint = state.value.isChat ? "optional, beside the chat's own" : length === 1 && "text, Markdown or JSON";
    return h("div", { class: "passage" }, field(name, area, hint), removal);
  }

  function addPassage() {
    redraw({ passages: [...state.value.passages, { text: "" }] });
    [...fields.querySelectorAll("textarea")].at(-1).focus();
  }

  const files = fileButton("Add files", messages, async (file) => {
    const passage = await internal.upload("documents", file);
    const { passages } = state.value;
    const earlier = passages.findIndex(({ source }) => source === passage.source);
    if (earlier >= 0 && passages[earlier].text === passage.text) return;
    if (earlier >= 0)
      setAside.value = [...setAside.value, { passage: passages[earlier], place: earlier, isReplaced: true }];
    redraw({ passages: earlier >= 0 ? passages.with(earlier, passage) : [...passages, passage] });
    fields.querySelectorAll(".passage")[earlier >= 0 ? earlier : passages.length].scrollIntoView({ block: "nearest" });
  });

  function draw() {
    const { isChat, passages } = state.value;
    const mode = (label, is) => button(label, () => redraw({ isChat: is }), { "aria-pressed": String(is === isChat) });
    const ofAnswer = () => [
      field("Question", text("input", "question", { type: "text" }), "optional"),
      field("Answer", text("textarea", "answer", { rows: 5 })),
    ];
    const ofChat = () => [
      field(
        "Chat",
        text("textarea", "chat", {
          rows: 10,
          class: "code",
          dir: "ltr",
          spellcheck: "false",
          placeholder: CHAT_PLACEHOLDER,
        }),
        "messages as JSON, in OpenAI's or Anthropic's shape",
      ),
      h("small", {}, "System messages and tool results are the evidence."),
      h(
        "div",
        { class: "stack tight" },
        box("everyReply", "Check every reply, not only the last"),
        box("userEvidence", "Count the user's messages as evidence"),
      ),
    ];
    fill(ofBase, box("useBase", "Use the knowledge base too"));
    fill(
      fields,
      h("div", { class: "stack tight earlier" }, setAside.value.filter(({ whole }) => whole).map(asideNote).reverse()),
      h(
        "div",
        { class: "switch", role: "group", "aria-label": "What to check" },
        mode("An answer", false),
        mode("A chat", true),
      ),
      isChat ? ofChat() : ofAnswer(),
      passages.map(passageField),
      setAside.value.filter((entry) => entry.passage).map(asideNote),
    );
  }

  function tryExample(example) {
    replaceAll(asState(example));
    onCheck();
  }

  function onsubmit(event) {
    event.preventDefault();
    onCheck();
  }

  function submitNow(event) {
    event.preventDefault();
    form.requestSubmit();
  }

  const examples = EXAMPLES.map((example) => button(example.name, () => tryExample(example), { class: "chip" }));
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submitNow(event);
  const chips = h("div", { class: "row", role: "group", "aria-label": "Examples" }, h("small", {}, "Try"), examples);
  const clear = button("Clear", () => replaceAll({ ...state.value, ...NO_TEXT }), { class: "link" });
  const add = button("Add a passage", addPassage);
  const tools = [
    h("div", { class: "row apart" }, row(files, add), clear),
    h("small", {}, `Or drop files here: ${DOCUMENTS}.`),
  ];
  const foot = h("div", { class: "row apart foot" }, ofBase, submit("Check"));
  const form = h("form", { onsubmit, onkeydown }, files.takesDropsOn(card({}, chips, fields, messages, tools, foot)));
  form.read = () => request(state.value);
  form.isReading = () => Boolean(files.querySelector("[aria-busy]"));
  draw();
  return form;
}

function request({ isChat, question, answer, chat, everyReply, userEvidence, useBase, passages }) {
  const subject = isChat
    ? { chat, every_reply: everyReply, user_evidence: userEvidence }
    : { answer, question: question.trim() || null };
  const given = passages.map((each, place) => ({ ...each, number: place + 1 })).filter(({ text }) => text.trim());
  const evidence = given.map(({ text, source }) => (source ? { text, source } : text));
  return { body: { ...subject, evidence, kb: useBase }, passages: given };
}

function fileView({ source, text, pages, warnings }) {
  const size = [
    pages.length > 0 && plural(Math.max(...pages.map(([, page]) => page)), "page"),
    plural(text.length, "character"),
  ];
  const preview = h("p", { class: "evidence text", tabindex: 0, dir: "auto" });
  const summary = h("summary", {}, h("strong", {}, source), " ", h("small", {}, size.filter(Boolean).join(", ")));
  const details = h("details", { ontoggle: () => fill(preview, text) }, summary, preview);
  return h(
    "div",
    { class: "stack tight file" },
    details,
    warnings.map((warning) => caution(warning)),
  );
}
