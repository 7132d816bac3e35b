// Question sets and solvers. Both lists follow the server: files come and go, and so does a solver.

import { removeButton, uploadButton } from "../evaluate/upload.js";
import { currentRun } from "../runs/current.js";
import { api, internal } from "../shared/api.js";
import { button, card, option, pageHeading } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { draft } from "../shared/drafts.js";
import { badge } from "../shared/icons.js";
import { action, empty, loaded, poll } from "../shared/states.js";
import { forBrowser } from "../shared/wording.js";

const REMOTE = "remote";
const getExam = async (signal) =>
  (await api.get("benchmarks", {}, signal)).benchmarks.find(({ name }) => name === "exam");

export function examsPage(signal) {
  const placeholder = empty("No exam is being taken", "Choose a solver, and run a question set.");
  const current = currentRun(signal, placeholder, (run) => run.benchmark === "exam");

  function draw(exam) {
    const messages = h("div");
    const solvers = solverForm(exam.systems, signal);
    const run = ({ id }) => current.start({ benchmark: "exam", data_sets: [id], system: solvers.settle() });
    const sets = questionSets(exam, messages, signal, run);
    return sets.takesDropsOn(h("div", { class: "pair" }, card({ heading: "Solver" }, solvers), sets));
  }

  return [
    pageHeading("Exams", "Put multiple-choice questions to a solver, and see why it chose as it did."),
    loaded("Loading the question sets", getExam, draw),
    current,
  ];
}

function solverForm(systems, signal) {
  const status = h("span", { class: "solver", role: "status" }, badge("running", "Asking"));
  const chosen = draft("solver", null);
  const choice = ({ id, name, description }) =>
    option(
      { name: "solver", value: id, checked: id === (chosen.value ?? systems[0].id) },
      name,
      id === REMOTE ? status : description,
    );
  const form = h(
    "form",
    {},
    h("div", { class: "options", role: "radiogroup", "aria-label": "Solver" }, systems.map(choice)),
  );
  let shown;
  // Once a solver is chosen or used, one that connects later does not take its place.
  form.settle = () => (chosen.value = form.elements.solver.value);
  form.addEventListener("change", form.settle);

  async function look(timeout) {
    const solver = await internal.get("solver", {}, timeout).catch(() => null);
    if (JSON.stringify(solver) === shown) return;
    shown = JSON.stringify(solver);
    if (!solver) fill(status, badge("no_claims", "Unknown"), " The server does not answer.");
    else if (solver.name === null)
      fill(status, badge("interrupted", "No answer"), " Start a solver at that address, or choose another here.");
    else {
      fill(status, badge("right", "Connected"), " ", solver.name);
      if (!chosen.value) form.elements.solver.value = REMOTE;
    }
  }

  look().then(() => poll(2000, signal, h("div"), look));
  return form;
}

function questionSets(exam, messages, signal, run) {
  const list = h("ul", { class: "lines" });
  let shown;

  function line(dataSet) {
    const { id, name, description, problem } = dataSet;
    const about = [problem ? [badge("error", "Unreadable"), " ", forBrowser(problem)] : description, " "];
    const start = button(
      "Run",
      action(messages, () => run(dataSet)),
      { "aria-label": `Run ${name}`, "data-key": id },
    );
    const words = h(
      "div",
      {},
      h("strong", {}, name),
      h("small", {}, about, removeButton("exam", dataSet, messages, refresh)),
    );
    return h("li", {}, words, !problem && start);
  }

  function draw({ data_sets: dataSets }) {
    if (JSON.stringify(dataSets) === shown) return;
    shown = JSON.stringify(dataSets);
    fill(list, dataSets.filter(({ origin, problem }) => !(origin === "public" && problem)).map(line));
  }

  async function refresh(added) {
    draw(await getExam());
    if (added) list.querySelector(`[data-key="${added.id}"]`)?.focus();
  }

  const upload = uploadButton(() => "exam", messages, refresh);
  draw(exam);
  poll(2000, signal, messages, async (timeout) => draw(await getExam(timeout)));
  const advice = h("small", {}, `Upload or drop your own: ${exam.data_format}`);
  const element = card({ heading: "Question sets", aside: upload }, list, messages, advice);
  return Object.assign(element, { takesDropsOn: upload.takesDropsOn });
}
