// Adding a file of one's own to a benchmark's data sets, and removing it.

import { api } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { action } from "../shared/states.js";

/** `onDone` gets the new data set. */
export function uploadButton(benchmark, messages, onDone) {
  const send = action(messages, async () => {
    const [file] = input.files;
    try {
      if (file) await onDone(await api.upload(`benchmarks/${benchmark}/uploads`, file));
    } finally {
      input.value = "";
    }
  });
  const input = h("input", { type: "file", class: "unseen", "data-key": "upload", onchange: send });
  return h("label", { class: "button" }, "Upload a file", input);
}

export function removeButton(benchmark, dataSet, messages, onDone) {
  const remove = action(messages, async () => {
    if (!confirm(`Remove ${dataSet.name} from the server? Its runs stay, but cannot be resumed.`)) return;
    await api.delete(`benchmarks/${benchmark}/uploads/${dataSet.id}`);
    await onDone();
  });
  return (
    dataSet.origin === "uploaded" && button("Remove", remove, { class: "link", "aria-label": `Remove ${dataSet.name}` })
  );
}
