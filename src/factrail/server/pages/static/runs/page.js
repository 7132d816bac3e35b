// The page of one run.

import { h } from "../shared/dom.js";
import { draft } from "../shared/drafts.js";
import { storedRun } from "./source.js";
import { runView } from "./view.js";

/** The address of the list as it was last seen, with its page and its ticks. */
export const lastList = draft("list of runs", "#/runs");

export const backToRuns = () => h("a", { class: "back", href: lastList.value }, "← All runs");

export function runPage(id, signal) {
  return [
    backToRuns(),
    runView(
      storedRun(id, () => location.replace(lastList.value)),
      signal,
    ),
  ];
}
