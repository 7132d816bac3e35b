// Adding a file of one's own to a benchmark's data sets, and removing it.

import { api, internal } from "../shared/api.js";
import { withColumns } from "../shared/columns.js";
import { button } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { fileButton } from "../shared/files.js";
import { action } from "../shared/states.js";

/** `benchmark()` names the benchmark. `onDone` gets the new data set, and that name. */
export function uploadButton(benchmark, messages, onDone) {
  return fileButton("Upload a file", messages, async (file) => {
    const name = benchmark();
    const send = (column) => internal.upload(`benchmarks/${name}/uploads`, file, { column });
    await onDone(await withColumns(file, send), name);
  });
}

export function removeButton(benchmark, dataSet, messages, onDone) {
  const remove = action(messages, async () => {
    if (!(await dialog(`Remove ${dataSet.name} from the server?`, "Remove", "Its runs stay, but cannot be resumed.")))
      return;
    await api.delete(`benchmarks/${benchmark}/uploads/${dataSet.id}`);
    await onDone();
  });
  const attributes = { class: "link", "aria-label": `Remove ${dataSet.name}`, "data-key": `remove ${dataSet.id}` };
  return dataSet.origin === "uploaded" && button("Remove", remove, attributes);
}
