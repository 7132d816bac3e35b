// Icons, and the badges that give a status as an icon, a word and a colour at once.

import { h, svg } from "./dom.js";

const PATHS = {
  tick: "M3.2 8.6l3.1 3.1 6.5-7.4",
  cross: "M4 4l8 8M12 4l-8 8",
  query: "M5.3 5.6a2.7 2.7 0 1 1 4.2 2.3C8.6 8.5 8 9 8 10M8 13v.1",
  alert: "M8 3v6.5M8 12.8v.1",
  dash: "M4 8h8",
  half: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zv11",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  spinner: "M8 2.5a5.5 5.5 0 1 1-5.5 5.5",
  pen: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
};

const STATUSES = {
  supported: ["good", "tick", "Supported"],
  contradicted: ["bad", "cross", "Contradicted"],
  unsupported: ["doubt", "query", "Unsupported"],
  no_claims: ["plain", "dash", "No claims"],
  right: ["good", "tick", "Right"],
  wrong: ["bad", "cross", "Wrong"],
  tied: ["doubt", "half", "Tied"],
  error: ["bad", "alert", "Error"],
  running: ["busy", "spinner", "Running"],
  interrupted: ["doubt", "pause", "Stopped"],
  finished: ["plain", "tick", "Finished"],
  edit: ["busy", "pen", "Correction"],
};

export function icon(name) {
  return svg(
    "svg",
    { class: `icon ${name}`, viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { d: PATHS[name] }),
  );
}

export function badge(status, word) {
  const [tone, name, usualWord] = STATUSES[status];
  return h("span", { class: `badge ${tone}` }, icon(name), word ?? usualWord);
}

/** A run that has ended is not simply "Finished" if items are in error. */
export function runBadge({ status, errors, n }) {
  if (errors === 0) return badge(status);
  if (status === "finished") return badge("error", errors === n ? "Failed" : "Ended with errors");
  return badge(status, `${STATUSES[status][2]}, with errors`);
}

export function toneOf(status) {
  return STATUSES[status][0];
}

export function iconOf(status) {
  return icon(STATUSES[status][1]);
}
