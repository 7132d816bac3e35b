// The place below a form where the run that it started is shown.

import { currentAddress, remember } from "../shared/address.js";
import { api } from "../shared/api.js";
import { fill, h, reveal } from "../shared/dom.js";
import { storedRun } from "./source.js";
import { runView } from "./view.js";

/** It opens on the run in the address, or on a running one that `belongs` here. `start(request)` starts another. */
export function currentRun(signal, placeholder, belongs) {
  const element = h("div", { class: "current" }, placeholder);
  let showing = null;

  function show(id) {
    showing?.abort();
    showing = new AbortController();
    remember({ run: id });
    const view =
      id &&
      runView(
        storedRun(id, () => show(null)),
        AbortSignal.any([signal, showing.signal]),
        "h2",
      );
    fill(element, view ?? placeholder);
  }

  async function showAnyRunning() {
    // The form beside it reports a server that does not answer.
    const { runs } = await api.get("runs").catch(() => ({ runs: [] }));
    const running = runs.find((run) => run.status === "running" && belongs(run));
    if (running && !showing && !signal.aborted) show(running.run);
  }

  element.start = async (request) => {
    const { run } = await api.post("runs", request);
    if (signal.aborted) return;
    remember({ outcome: null, by: null, group: null, offset: null });
    show(run);
    reveal(element);
  };

  const named = currentAddress().query.get("run");
  if (named) show(named);
  else showAnyRunning();
  return element;
}
