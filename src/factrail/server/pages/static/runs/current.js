// The place below a form where the run that it started is shown.

import { currentAddress, remember } from "../shared/address.js";
import { api } from "../shared/api.js";
import { fill, h, reveal } from "../shared/dom.js";
import { draft } from "../shared/drafts.js";
import { storedRun } from "./source.js";
import { runView } from "./view.js";

/**
 * It opens on the run in the address, or on a running one that `belongs` here, or on the one that it last showed.
 * `start(request)` starts another.
 */
export function currentRun(signal, placeholder, belongs) {
  const element = h("div", { class: "current" }, placeholder);
  const last = draft(`run of ${currentAddress().path[0]}`, null);
  let showing = null;

  function show(id) {
    showing?.abort();
    showing = new AbortController();
    last.value = id;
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

  async function showLatest() {
    // The form beside it reports a server that does not answer.
    const { runs } = await api.get("runs").catch(() => ({ runs: [] }));
    const own = runs.find(({ run }) => run === last.value);
    const found = [own, ...runs].find((run) => run?.status === "running" && belongs(run)) ?? own;
    if (found && !showing && !signal.aborted) show(found.run);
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
  else showLatest();
  return element;
}
