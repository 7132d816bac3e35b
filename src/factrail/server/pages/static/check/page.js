// The Check page: what is to be checked on one side, and on the other its verdict, for as long as that holds.

import { internal } from "../shared/api.js";
import { ignoreRepeats } from "../shared/clicks.js";
import { button, pageHeading } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { draft } from "../shared/drafts.js";
import { empty, failure, region } from "../shared/states.js";
import { currentVersion, watchVersion } from "../shared/version.js";
import { checkForm } from "./form.js";
import { verdictView } from "./verdict.js";

let page;

/** It is made once, so that a verdict survives a visit to another page. */
export function checkPage(signal) {
  page ??= newPage();
  page.visit(signal);
  return page.content;
}

function newPage() {
  const threshold = draft("threshold", null);
  const [result, messages] = [region({ class: "stack result" }), h("div")];
  const form = checkForm(check, markIfStale);
  const asked = () => JSON.stringify(form.read().body);
  // What the verdict on show is about, what is being checked, and the knowledge base's version as last seen.
  let [shown, pending, version] = [null, null, null];

  function markIfStale() {
    if (!shown) return;
    let reason;
    if (shown.asked !== asked()) reason = "The text has changed since this check.";
    else if (shown.version && version === null) reason = "The knowledge base may have changed since this check.";
    else if (shown.version && shown.version !== version) reason = "The knowledge base has changed since this check.";
    result.outdate(reason && `Out of date. ${reason}`, button("Check again", check));
  }

  function showResult() {
    const { top } = result.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) result.scrollIntoView();
  }

  async function check() {
    const finished = ignoreRepeats();
    const [{ body, passages }, mine] = [form.read(), { asked: asked() }];
    if (pending?.asked === mine.asked) return;
    if (shown) result.outdate("Out of date.");
    [shown, pending] = [null, mine];
    const problem = form.isReading()
      ? "A file is still being read. Check when it is in the list."
      : whatIsMissing(body);
    if (problem) result.show(failure({ message: problem }));
    else {
      const get = (signal) => internal.post("check", { ...body, threshold: threshold.value }, signal);
      const draw = (reply) => {
        mine.version = version = reply.kb_version;
        return verdictView(reply.replies, passages, threshold, check);
      };
      const loading = result.load("Checking", get, draw, check);
      showResult();
      if (await loading) shown = mine;
    }
    finished();
    if (pending !== mine) return;
    pending = null;
    markIfStale();
    if (mine.asked === asked()) showResult();
  }

  function look(seen) {
    version = seen;
    markIfStale();
  }

  function visit(signal) {
    const usesBase = () => Boolean(shown?.version);
    if (usesBase()) {
      look(null);
      currentVersion(signal).then(look, () => {});
    }
    messages.replaceChildren();
    watchVersion(signal, messages, look, usesBase);
  }

  result.show(empty("No verdict yet", "Paste an answer and its evidence, add a file, or pick an example."));
  const content = [
    pageHeading("Check an answer", "Does the evidence support it? Each claim is judged on its own."),
    h("div", { class: "pair uneven" }, form, h("div", { class: "stack" }, messages, result)),
  ];
  return { content, visit };
}

function whatIsMissing({ answer, chat }) {
  if (chat === undefined) return !answer.trim() && "There is no answer to check. Type or paste one.";
  return !chat.trim() && "There is no chat to check. Paste its messages.";
}
