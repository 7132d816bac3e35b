// Where the facts come from, and adding documents.

import { api, internal, plainName } from "../shared/api.js";
import { button, card, pager, row } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { DOCUMENTS, fileButton } from "../shared/files.js";
import { plural } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { action, note, region } from "../shared/states.js";
import { difference, forgetRemarks, remarks, totals } from "./changes.js";

const PAGE_SIZE = 8;
const STATES = {
  missing: () => badge("interrupted", "File not found"),
  retracted: () => badge("no_claims", "Retracted"),
};

/** The card, with `refresh()` and `takesDropsOn(element)`. */
export function sourcesCard(write, onShow) {
  const [messages, list] = [h("div", { class: "stack tight" }), region()];
  let offset = 0;

  const upload = fileButton("Upload documents", messages, async (file) => {
    const send = (query) => internal.upload("kb/documents", file, query);
    const { sources } = await api.get("kb/sources");
    const preview = sources.some(({ name }) => name === plainName(file)) && (await send({ dry_run: true }));
    if (
      preview.ended_count > 0 &&
      !(await dialog(`Replace the earlier ${file.name}?`, "Replace", difference(preview, 5)))
    )
      return;
    const change = await write(send);
    messages.append(h("div", { class: "stack tight" }, note(`${file.name}: ${totals(change)}`), remarks(change)));
    messages.lastChild.scrollIntoView({ block: "nearest" });
  });

  function line({ name, state, fact_count: size }) {
    const link = (label, onclick) =>
      button(label, onclick, { class: "link", "aria-label": `${label}: ${name}`, "data-key": null });
    const retract = action(messages, async () => {
      const effect = `This takes out ${plural(size, "fact")}. The history can undo it.`;
      if (await dialog(`Retract ${name}?`, "Retract", effect))
        await write(() => api.post("kb/retract", { source: name }));
    });
    const words = h("div", {}, h("span", {}, name, " ", STATES[state]?.()), h("small", {}, plural(size, "fact")));
    return h(
      "li",
      {},
      words,
      size > 0 &&
        row(
          link("Show", () => onShow(name)),
          link("Retract", retract),
        ),
    );
  }

  function draw({ sources }) {
    if (offset >= sources.length) offset = 0;
    function move(to) {
      offset = to;
      list.show(draw({ sources }));
    }
    const lines = sources.slice(offset, offset + PAGE_SIZE).map(line);
    return [
      lines.length > 0 && h("ul", { class: "lines sources" }, lines),
      pager(offset, PAGE_SIZE, sources.length, move),
    ];
  }

  function refresh() {
    if (!upload.querySelector("[aria-busy]")) forgetRemarks(messages);
    list.load("Loading the sources", (signal) => api.get("kb/sources", {}, signal), draw);
  }

  refresh();
  const advice = h("small", {}, `Or drop them here: ${DOCUMENTS}. A file replaces an earlier one of the same name.`);
  const element = card({ heading: "Sources", aside: upload }, advice, messages, list);
  return Object.assign(element, { refresh, takesDropsOn: upload.takesDropsOn });
}
