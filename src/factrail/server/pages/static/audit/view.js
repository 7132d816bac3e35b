// One audit: its progress, and then its rates and its answers.

import { bar, groupLine, rate, someRows, tooFewNote } from "../charts/bars.js";
import { currentAddress, remember } from "../shared/address.js";
import { internal } from "../shared/api.js";
import { button, card, row, select, tile } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { count, moment, plural, points } from "../shared/format.js";
import { badge } from "../shared/icons.js";
import { action, caution, failure, loaded, poll, region } from "../shared/states.js";
import { rowsCard } from "./rows.js";

const RATES = [
  ["passed", "pass_rate", "Passed"],
  ["failed", "fail_rate", "Failed"],
  ["no_claims", "no_claims_rate", "No claims"],
  ["empty", "empty_rate", "Empty"],
  ["error", "error_rate", "In error"],
];
const OPTIONS = {
  kb: "with the knowledge base",
  every_reply: "every reply",
  user_evidence: "the user's words as evidence",
};

export function aboutAudit({ n, total, started, threshold, options, chosen_columns: columns }) {
  const size = `${n < total ? `${count(n)} of ` : ""}${plural(total, "row")}`;
  const chosen = Object.keys(OPTIONS).filter((option) => options[option]);
  return [
    size,
    `threshold ${Number(threshold.toFixed(3))}`,
    ...chosen.map((option) => OPTIONS[option]),
    ...Object.entries(columns).map(([field, column]) => `${field} from “${column}”`),
    moment(started),
  ].join(" · ");
}

export function auditPage(id, signal) {
  const [path, element] = [`audits/${encodeURIComponent(id)}`, h("div", { class: "stack" })];
  let following = new AbortController();

  function draw(audit, rows = audit.status !== "running" && audit.n > 0 && results(audit, path)) {
    following.abort();
    following = new AbortController();
    const [messages, about] = [h("div"), h("p", {}, aboutAudit(audit))];
    const progress = h("progress", { max: audit.total, value: audit.n, "aria-label": "Rows done" });
    const stop = AbortSignal.any([signal, following.signal]);
    poll(audit.status === "running" ? 700 : 5000, stop, messages, async (timeout) => {
      const now = await internal.get(path, {}, timeout);
      if (stop.aborted) return;
      progress.value = now.n;
      fill(about, aboutAudit(now));
      if (now.status !== audit.status || now.started !== audit.started || (rows && now.n !== audit.n)) draw(now);
      else if (now.is_outdated !== audit.is_outdated) draw(now, rows);
    });
    const title = h("div", {}, h("h1", {}, audit.name, " ", badge(audit.status)), about);
    const running = () =>
      card({}, progress, h("small", {}, "It goes on if you close this tab. Cancel to see the rows so far."));
    const heading = h("header", { class: "heading" }, title, row(controls(audit, path, messages, draw)));
    return fill(element, heading, messages, audit.status === "running" ? running() : [notices(audit), rows]);
  }

  const back = h("a", { class: "back", href: "#/audit" }, "← All audits");
  return [back, loaded("Loading the audit", (timeout) => internal.get(path, {}, timeout), draw)];
}

function controls(audit, path, messages, redraw) {
  const control = (label, work, attributes) => button(label, action(messages, work), attributes);
  const post = (route) => async () => redraw(await internal.post(`${path}/${route}`));
  const inTurn = { "data-key": "cancel or resume" };
  if (audit.status === "running") return control("Cancel", post("cancel"), inTurn);

  async function again() {
    if (await dialog("Check every row again?", "Check all again", "The verdicts so far are replaced."))
      await post("resume?afresh=true")();
  }

  async function remove() {
    if (!(await dialog(`Delete the audit of ${audit.name}?`, "Delete", "The server's copy of the log goes too.")))
      return;
    await internal.delete(path);
    location.replace("#/audit");
  }

  const save = (label, format) =>
    control(label, () => {
      const query = new URLSearchParams({ format, by: currentAddress().query.get("column") ?? "" });
      return internal.download(`${path}/export?${query}`, `${audit.name}.audit.${format}`);
    });
  return [
    audit.n < audit.total && !audit.is_outdated && control("Resume", post("resume"), { class: "primary", ...inTurn }),
    (audit.is_outdated || audit.failure) && control("Check all again", again),
    audit.n > 0 && [save("Export CSV", "csv"), save("Export report", "html")],
    control("Delete", remove),
  ];
}

function results(audit, path) {
  const rows = rowsCard(path);
  return [rates(audit, path, rows), rows];
}

function notices(audit) {
  return [
    audit.failure && failure({ message: `The audit broke off. ${audit.failure}` }),
    audit.is_outdated &&
      caution("The knowledge base has changed since this audit, so its verdicts may no longer hold."),
    audit.n < audit.total &&
      caution(
        `Only the first ${count(audit.n)} of ${plural(audit.total, "row")} were checked. That is not a random sample.`,
      ),
  ];
}

function rates({ columns }, path, rows) {
  const element = region();
  let by = columns.find((column) => column === currentAddress().query.get("column")) ?? "";

  function draw({ n, outcomes, metrics, groups, group_count: groupCount }) {
    const rateTile = ([outcome, metric, name]) => {
      const { value, low, high } = metrics[metric];
      const about = `${count(outcomes[outcome])} of ${count(n)} · ${points(low)}–${points(high)}`;
      return (
        (outcomes[outcome] > 0 || outcome === "passed" || outcome === "failed") &&
        tile(name, rate(value, n), about, bar(metrics[metric]))
      );
    };
    const lines = groups.map(([name, group]) =>
      groupLine(by, name, group.metrics.pass_rate, () => rows.showGroup(by, name)),
    );
    const choices = [["", "Choose a column"], ...columns.map((column) => [column, column])];
    const breakdown = card(
      {
        heading: by ? `Pass rate by ${by}, lowest first` : "Pass rate by group",
        aside: select("Group by", choices, by, load),
      },
      lines.length > 0 && someRows(lines),
      groupCount > groups.length &&
        h("small", {}, `These are the lowest ${groups.length} of ${count(groupCount)} groups.`),
      tooFewNote(groups.map(([, group]) => group.n)),
    );
    return [
      outcomes.error > 0 &&
        caution(`${count(outcomes.error)} of ${plural(n, "row")} could not be checked, and count as not passed.`),
      h("div", { class: "tiles" }, RATES.map(rateTile)),
      h(
        "p",
        { class: "quiet" },
        "Ranges are 95% intervals. These are the checker's verdicts, and it can be wrong: read some.",
      ),
      !by && tooFewNote([n]),
      columns.length > 0 && breakdown,
    ];
  }

  function load(column) {
    by = column;
    remember({ column: by || null });
    element.load(
      "Working out the rates",
      (signal) => internal.get(`${path}/summary`, { by: by || null }, signal),
      draw,
    );
  }

  load(by);
  return element;
}
