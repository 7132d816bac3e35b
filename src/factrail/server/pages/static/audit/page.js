// The Audit page: uploading a log, and the audits so far.

import { internal } from "../shared/api.js";
import { withColumns } from "../shared/columns.js";
import { card, pageHeading, row, submit, tick } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { kept } from "../shared/drafts.js";
import { fileButton } from "../shared/files.js";
import { badge } from "../shared/icons.js";
import { action, empty, poll, region } from "../shared/states.js";
import { aboutAudit } from "./view.js";

const OPTIONS = {
  kb: "Use the knowledge base as evidence too",
  every_reply: "In a chat, check every reply and not only the last",
  user_evidence: "In a chat, count the user's messages as evidence",
};
// No storage can hold a file, so this one outlasts a visit to another page, and not a reload.
let chosen = null;

export function auditsPage(signal) {
  const [messages, list] = [h("div"), region()];
  const get = (timeout) => internal.get("audits", {}, timeout);
  let shown;

  function draw({ audits }) {
    shown = JSON.stringify(audits);
    if (audits.length === 0) return empty("No audits yet", "Choose a log to see how many of its answers hold.");
    return card({ heading: "Audits" }, h("ul", { class: "lines" }, audits.map(line)));
  }

  list.load("Loading the audits", get, draw);
  poll(2500, signal, messages, async (timeout) => {
    const found = await get(timeout);
    if (!list.ariaBusy && JSON.stringify(found.audits) !== shown) list.show(draw(found));
  });
  return [
    pageHeading("Audit a log", "Check every answer that your application gave. It needs no labels."),
    h("div", { class: "pair uneven" }, uploadForm(signal), h("div", { class: "stack" }, messages, list)),
  ];
}

function uploadForm(signal) {
  const [messages, name] = [h("div"), h("span", {}, chosen?.name ?? "or drop one here")];
  const boxes = Object.keys(OPTIONS).map((option) => [
    option,
    kept(`audit ${option}`, h("input", { type: "checkbox" })),
  ]);
  const picker = fileButton("Choose a log", messages, async (file) => fill(name, (chosen = file).name), {
    multiple: false,
  });
  const onsubmit = action(messages, async () => {
    if (!chosen) throw new Error("Choose a log first.");
    const file = chosen;
    const options = Object.fromEntries(boxes.map(([option, box]) => [option, box.checked]));
    const { id } = await withColumns(file, (column) => internal.upload("audits", file, { ...options, column }));
    chosen = null;
    if (!signal.aborted) location.assign(`#/audit/${id}`);
  });
  const format =
    "JSON Lines, CSV, Excel or Parquet. Each row has an answer, its evidence and perhaps a question, or else a " +
    "chat's messages. Any other column can group the results. The server keeps the log until you delete the audit.";
  const content = [
    row(picker, name),
    h("small", {}, format),
    h(
      "div",
      { class: "stack tight" },
      boxes.map(([option, box]) => tick(OPTIONS[option], box)),
    ),
    messages,
    row(submit("Start the audit")),
  ];
  return h("form", { onsubmit }, picker.takesDropsOn(card({}, content)));
}

function line(audit) {
  const link = h("a", { href: `#/audit/${audit.id}`, "data-key": audit.id }, audit.name);
  const isOld = audit.is_outdated && audit.status === "finished";
  const status = isOld ? badge("interrupted", "Out of date") : badge(audit.status);
  return h("li", {}, h("div", {}, h("strong", {}, link), h("small", {}, aboutAudit(audit))), status);
}
