// The list of stored runs, from which two can be picked to compare.

import { bar, rate } from "../charts/bars.js";
import { currentAddress, remember } from "../shared/address.js";
import { api } from "../shared/api.js";
import { button, card, pageHeading, pager, submit } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { count, moment, plural, title } from "../shared/format.js";
import { runBadge } from "../shared/icons.js";
import { action, caution, empty, poll, region } from "../shared/states.js";
import { lastList } from "./page.js";
import { dataOf, labelsOf } from "./view.js";

const PAGE_SIZE = 25;

export function historyPage(signal) {
  const [messages, advice, ticked, list, { query }] = [h("div"), h("div"), h("div"), region(), currentAddress()];
  const [picked, seen] = [new Set(query.get("picked")?.split(",")), new Map()];
  let offset = Math.max(0, parseInt(query.get("offset")) || 0);
  let shown = null;

  async function get(timeout) {
    const page = await api.get("runs", { offset, limit: PAGE_SIZE }, timeout);
    if (page.runs.length > 0 || offset === 0) return page;
    offset = 0;
    return get(timeout);
  }

  /** A ticked run may be on another page of the list, or deleted. */
  async function lookUpTicked() {
    for (const id of picked) {
      try {
        if (!seen.has(id)) seen.set(id, await api.get(`runs/${encodeURIComponent(id)}`, {}, signal));
      } catch (error) {
        if (error.code !== "not_found") throw error;
        pick({ run: id }, false);
      }
    }
  }

  async function compare() {
    await lookUpTicked();
    // They come newest first, and two may have started in the same second.
    const runs = [...seen.values()].filter(({ run }) => picked.has(run)).reverse();
    const [first, second, third] = runs.sort((one, other) => one.started.localeCompare(other.started));
    if (second && !third && first.benchmark === second.benchmark) location.assign(`#/runs/${first.run}/${second.run}`);
    else fill(advice, caution("Tick two runs of the same benchmark to compare them."));
  }

  function pick({ run }, isPicked) {
    if (isPicked) picked.add(run);
    else picked.delete(run);
    fill(advice);
    noteChoices();
  }

  function untick() {
    for (const run of picked) pick({ run }, false);
    for (const box of list.querySelectorAll(":checked")) box.checked = false;
  }

  function noteChoices() {
    remember({ picked: [...picked].join() || null, offset: offset || null });
    lastList.value = location.hash;
    fill(ticked, picked.size > 0 && button(`Untick ${plural(picked.size, "run")}`, untick, { class: "link" }));
  }

  function move(to) {
    offset = to;
    noteChoices();
    return list.load("Loading the runs", get, draw);
  }

  function draw({ total, runs }) {
    [shown, foot.hidden] = [runs, total === 0];
    if (total === 0) {
      return empty("No runs yet", h("a", { href: "#/evaluate" }, "Start an evaluation"), ".");
    }
    for (const run of runs) seen.set(run.run, run);
    const lines = runs.map((run) => line(run, picked.has(run.run), pick));
    return [h("ul", { class: "history" }, lines), pager(offset, PAGE_SIZE, total, move)];
  }

  const foot = h("div", { class: "row foot", hidden: true }, submit("Compare two"), ticked, advice);
  move(offset).then(() => lookUpTicked().catch(() => {}));
  poll(2500, signal, messages, async (timeout) => {
    const [asked, page] = [offset, await get(timeout)];
    if (!list.ariaBusy && asked === offset && JSON.stringify(page.runs) !== JSON.stringify(shown))
      list.show(draw(page));
  });
  const lead = "Every evaluation, from these pages or the command line.";
  return [pageHeading("Runs", lead), messages, h("form", { onsubmit: action(advice, compare) }, card({}, list, foot))];
}

function line(run, isPicked, onPick) {
  const pick = {
    type: "checkbox",
    checked: isPicked,
    "aria-label": `Compare ${run.run}`,
    "data-key": `pick ${run.run}`,
    onchange: (event) => onPick(run, event.target.checked),
  };
  const link = h("a", { href: `#/runs/${run.run}`, "data-key": run.run }, run.system);
  const about = h("small", {}, `${title(run.benchmark)} · ${dataOf(run)} · `, h("code", {}, run.run));
  const part = run.n < run.total ? `${count(run.n)} of ` : "";
  return h(
    "li",
    {},
    h("input", pick),
    h("div", { class: "what" }, link, about, labelsOf(run)),
    h("div", {}, h("span", {}, part, plural(run.total, "item")), h("small", {}, moment(run.started))),
    h("div", {}, runBadge(run), run.errors > 0 && h("small", {}, `${count(run.errors)} in error`)),
    h(
      "div",
      { class: "score" },
      bar({ value: run.accuracy ?? 0 }),
      h("strong", {}, rate(run.accuracy, run.n)),
      h("small", {}, "accuracy"),
    ),
  );
}
