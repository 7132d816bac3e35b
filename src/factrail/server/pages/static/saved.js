// The start of an exported run. Its data is in the file, so items are chosen here as the server would choose them.

import { runView } from "./runs/view.js";
import { h } from "./shared/dom.js";
import { loaded } from "./shared/states.js";

const HAS_OUTCOME = {
  all: () => true,
  right: (item) => item.credit >= 1,
  failing: (item) => item.credit < 1,
  false_block: (item) => item.credit < 1 && item.expected.supported === true,
  miss: (item) => item.credit < 1 && item.expected.supported === false,
  error: (item) => item.error !== null,
};

function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function savedRun({ run, report, items }) {
  return {
    run: async () => run,
    report: async () => report,
    async items({ outcome, by, group, offset, limit }) {
      const matching = items.filter((item) => HAS_OUTCOME[outcome](item) && (!by || item.groups[by] === group));
      return { total: matching.length, items: matching.slice(offset, offset + limit) };
    },
  };
}

const { signal } = new AbortController();
const data = () => unpack(document.getElementById("run").textContent);
const footer = (version) => h("p", { class: "quiet" }, `Measured with factrail ${version}.`);
document
  .querySelector("main")
  .append(loaded("Opening the run", data, (saved) => [runView(savedRun(saved), signal), footer(saved.report.version)]));
