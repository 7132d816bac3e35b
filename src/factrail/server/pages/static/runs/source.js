// A run on the server: where its data comes from, and what can be done to it.

import { api, internal } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { action } from "../shared/states.js";

export function storedRun(id, onDelete) {
  let path = `runs/${encodeURIComponent(id)}`;

  async function run(signal) {
    const found = await api.get(path, {}, signal);
    // `latest` must not come to mean another run while this one is on show.
    path = `runs/${found.run}`;
    return found;
  }

  async function remove() {
    if (!(await dialog("Delete this run and all its results?", "Delete"))) return;
    await api.delete(path);
    onDelete();
  }

  function controls(run, messages, redraw) {
    const control = (label, work, attributes) => button(label, action(messages, work), attributes);
    const inTurn = { "data-key": "cancel or resume" };
    if (run.status === "running") {
      if (!run.can_cancel) return h("small", {}, "Another process is running it.");
      return control("Cancel", () => api.post(`${path}/cancel`), inTurn);
    }
    const resume = async () => redraw(await api.post(`${path}/resume`));
    const isOpen = run.status === "interrupted" || run.errors > 0;
    return [
      isOpen && control(run.n < run.total ? "Resume" : "Retry the errors", resume, { class: "primary", ...inTurn }),
      control("Export", () => internal.download(`${path}/export`, `${run.run}.html`)),
      control("Delete", remove),
    ];
  }

  return {
    run,
    report: (signal) => api.get(`${path}/report`, {}, signal),
    items: (query, signal) => api.get(`${path}/items`, query, signal),
    controls,
    isSolverDown,
  };
}

async function isSolverDown({ benchmark, system }, signal) {
  if (benchmark !== "exam" || !system.includes("://")) return false;
  const { url, name } = await internal.get("solver", {}, signal);
  return name === null && system.endsWith(url);
}
