// A run in progress: its score so far, and its latest items.

import { itemRow } from "../items/row.js";
import { card, tile } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { count, duration, percent } from "../shared/format.js";
import { poll, waiting } from "../shared/states.js";

const ROWS = 10;

/** `onEnd` gets the run when it is no longer running. */
export function liveView(source, first, signal, onEnd) {
  const [messages, tiles] = [h("div"), h("div", { class: "tiles" })];
  const [rows, note] = [h("div", { class: "items" }, waiting("Waiting for the first item")), h("small")];
  const progress = h("progress", { max: first.total, "aria-label": "Items done" });
  const since = performance.now();
  let rowsUpTo = 0;

  function draw({ n, total, errors, accuracy }) {
    const secondsEach = (performance.now() - since) / 1000 / (n - first.n);
    progress.value = n;
    fill(
      tiles,
      tile("Accuracy so far", percent(accuracy), errors ? `${count(errors)} in error` : "none in error"),
      tile("Done", count(n), `of ${count(total)}`, progress),
      tile(
        "Time left",
        n > first.n ? duration(Math.max(1, (total - n) * secondsEach)) : "–",
        "It goes on if you close this tab.",
      ),
    );
  }

  draw(first);
  poll(700, signal, messages, async () => {
    const run = await source.run();
    if (signal.aborted) return false;
    if (run.status !== "running") {
      onEnd(run);
      return false;
    }
    draw(run);
    if (run.n === rowsUpTo && run.n < run.total) return true;
    const { items } = await source.items({ limit: ROWS, last_first: true });
    const isBeingRead = rows.querySelector("details[open]");
    fill(note, isBeingRead && "Held while a row is open");
    if (isBeingRead) return true;
    const latest = items.map((item) => itemRow(run.benchmark, item));
    fill(rows, latest);
    rowsUpTo = run.n;
  });
  return [messages, tiles, card({ heading: "Latest items", aside: note }, rows)];
}
