// Figures and names, as the pages write them.

const TITLES = {
  auc: "AUC",
  span_f1: "Span F1",
  three_way_accuracy: "Three-way accuracy",
  false_block_rate: "False-block rate",
  hans: "HANS",
  mquake: "MQuAKE",
};

export const count = (number) => number.toLocaleString("en");

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const points = (share) => (share * 100).toFixed(1);

export const percent = (share) => (share === null ? "–" : `${points(share)}%`);

export const roughly = (share) => `~${Math.round(share * 100)}%`;

export const signedPoints = (share) => `${share < 0 ? "−" : share > 0 ? "+" : ""}${points(Math.abs(share))}`;

/** Rounded down, so that a score shown as reaching a threshold does reach it. */
export const score = (value) => (Math.floor(value * 100 + 1e-9) / 100).toFixed(2);

export const moment = (iso) => new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  if (seconds >= 5400) return `${(seconds / 3600).toFixed(1)} h`;
  if (seconds >= 90) return `${Math.round(seconds / 60)} min`;
  if (seconds >= 1) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return `${(seconds * 1000).toFixed(seconds < 0.01 ? 2 : 0)} ms`;
}

/** The name of a metric, a breakdown or a benchmark, as a heading. */
export function title(name) {
  const words = name.replace("non_", "non-").replaceAll("_", " ");
  return TITLES[name] ?? words[0].toUpperCase() + words.slice(1);
}

export function someOf(names, most = 2) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${count(names.length - most)} more` : "");
}
