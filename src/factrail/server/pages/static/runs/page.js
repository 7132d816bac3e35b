// The page of one run.

import { h } from "../shared/dom.js";
import { storedRun } from "./source.js";
import { runView } from "./view.js";

export const backToRuns = () => h("a", { class: "back", href: "#/runs" }, "← All runs");

export function runPage(id, signal) {
  return [
    backToRuns(),
    runView(
      storedRun(id, () => location.replace("#/runs")),
      signal,
    ),
  ];
}
