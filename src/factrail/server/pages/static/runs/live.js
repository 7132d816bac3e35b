// A run in progress: its score so far, its latest items, and whether it has stalled.

import { itemRow } from "../items/row.js";
import { button, card, tile } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { count, duration, percent } from "../shared/format.js";
import { caution, poll, waiting } from "../shared/states.js";

const [ROWS, SECONDS_OF_A_STALL] = [10, 3];

/** `onEnd` gets the run when it is no longer running, and this view too if one of its rows is being read. */
export function liveView(source, first, signal, onEnd) {
  const [messages, stall, tiles] = [h("div"), h("div"), h("div", { class: "tiles" })];
  const [rows, note] = [h("div", { class: "items" }, waiting("Waiting for the first item")), h("small")];
  const progress = h("progress", { max: first.total, "aria-label": "Items done" });
  const seconds = () => performance.now() / 1000;
  const view = [messages, stall, tiles, card({ heading: "Latest items", aside: note }, rows)];
  const isBeingRead = () => rows.querySelector("details[open]");
  const since = seconds();
  // A run that asks its errors again has a result for every item from the start.
  const doneOf = ({ status, n, errors }) => (first.n === first.total && status === "running" ? n - errors : n);
  const atFirst = doneOf(first);
  let [rowsUpTo, latest] = [0, { n: atFirst, at: since }];

  function draw(run, isStalled) {
    const [{ status, total, errors, accuracy }, n] = [run, doneOf(run)];
    const secondsEach = (seconds() - since) / (n - atFirst);
    const left = n > atFirst && !isStalled ? duration(Math.max(1, (total - n) * secondsEach)) : "–";
    const soFar = errors
      ? `${count(errors)} in error`
      : isStalled
        ? "stalled"
        : n > 0
          ? "none in error"
          : "no result yet";
    progress.value = n;
    fill(
      tiles,
      tile("Accuracy so far", percent(accuracy), soFar),
      tile("Done", count(n), `of ${count(total)}`, progress),
      status === "running" && tile("Time left", left, "It goes on if you close this tab."),
    );
  }

  /** Why no result has come for longer than this run usually takes, if none has. */
  async function whyStalled(run, timeout) {
    if (doneOf(run) !== latest.n) latest = { n: doneOf(run), at: seconds() };
    const [silence, usual] = [seconds() - latest.at, (latest.at - since) / (latest.n - atFirst) || 0];
    if (silence < SECONDS_OF_A_STALL) return null;
    if (await source.isSolverDown(run, timeout))
      return "The solver does not answer. The run waits a little for it, and then counts each question as an error.";
    return silence > Math.max(3 * SECONDS_OF_A_STALL, 5 * usual)
      ? `No result has come for ${duration(silence)}.`
      : null;
  }

  draw(first);
  poll(700, signal, messages, async (timeout) => {
    const run = await source.run(timeout);
    if (signal.aborted) return false;
    if (run.status !== "running") {
      draw(run);
      fill(stall);
      const showResults = button("Show the results", () => onEnd(run), { class: "primary" });
      fill(note, showResults);
      onEnd(run, isBeingRead() && view);
      return false;
    }
    const why = await whyStalled(run, timeout);
    fill(stall, why && caution(why));
    draw(run, Boolean(why));
    if (run.n === rowsUpTo && run.n < run.total) return true;
    const { items } = await source.items({ limit: ROWS, last_first: true }, timeout);
    fill(note, isBeingRead() && "Held while a row is open");
    if (isBeingRead()) return true;
    fill(
      rows,
      items.map((item) => itemRow(run.benchmark, item)),
    );
    rowsUpTo = run.n;
  });
  return view;
}
