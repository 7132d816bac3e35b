// Choosing a benchmark, data and a system, and watching the run.

import { currentRun } from "../runs/current.js";
import { api } from "../shared/api.js";
import { card, field, option, options, pageHeading, row, submit, tick } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { draft, kept } from "../shared/drafts.js";
import { action, empty, loaded, poll } from "../shared/states.js";
import { forBrowser } from "../shared/wording.js";
import { removeButton, uploadButton } from "./upload.js";

const getBenchmarks = async (signal) => (await api.get("benchmarks", {}, signal)).benchmarks;

export function evaluatePage(signal) {
  const placeholder = empty("Nothing is running", "The score and the items appear here as they come in.");
  const current = currentRun(signal, placeholder, () => true);
  return [
    pageHeading("Evaluate", "Measure how far a checker, an editor or a solver can be trusted."),
    loaded("Loading the benchmarks", getBenchmarks, (benchmarks) => planForm(benchmarks, current.start, signal)),
    current,
  ];
}

function planForm(benchmarks, start, signal) {
  const [messages, sets, format, systems] = [h("div"), h("div"), h("div", { class: "stack tight" }), h("div")];
  const sample = kept("sample", h("input", { type: "number", min: 1, max: 1e9, placeholder: "All" }));
  const seed = kept("seed", h("input", { type: "number", min: 0, max: 2 ** 32 - 1, placeholder: "0" }));
  const ownNegatives = kept("own negatives", h("input", { type: "checkbox", checked: true }));
  const chosen = draft("benchmark", benchmarks[0].name);
  const choicesFor = (name) => draft(`choices for ${name}`, {});

  async function refresh(added, name) {
    benchmarks = await getBenchmarks();
    if (added) choicesFor(name).value = { ...choicesFor(name).value, dataSets: [added.id] };
    draw();
    if (added) sets.querySelector(":checked")?.parentElement.scrollIntoView({ block: "nearest" });
  }

  const upload = uploadButton(() => chosen.value, messages, refresh);

  function draw() {
    const benchmark = benchmarks.find(({ name }) => name === chosen.value);
    const usable = benchmark.data_sets.filter((each) => !each.problem).map(({ id }) => id);
    const { dataSets = usable.slice(0, 1), system = benchmark.systems[0].id } = choicesFor(benchmark.name).value;
    const dataChoice = (dataSet) => {
      const { id, problem } = dataSet;
      const input = { type: "checkbox", name: "data_sets", value: id, disabled: Boolean(problem) };
      const about = [
        problem ? forBrowser(problem) : dataSet.description,
        " ",
        removeButton(benchmark.name, dataSet, messages, refresh),
      ];
      return option({ ...input, checked: !problem && dataSets.includes(id) }, dataSet.name, about);
    };
    const systemChoice = ({ id, name, description }) =>
      option({ name: "system", value: id, checked: id === system }, name, description);
    const none = benchmark.data_sets.length === 0 && h("p", { class: "quiet" }, "None yet. Upload your own.");
    const negatives =
      benchmark.name === "fact-checking" && tick("Use a file's own wrong answers, if it has any", ownNegatives);
    fill(sets, options("Data", benchmark.data_sets.map(dataChoice), none));
    fill(format, h("small", {}, benchmark.data_format), negatives);
    fill(systems, options("System", benchmark.systems.map(systemChoice)));
  }

  function onchange({ target }) {
    const values = new FormData(target.form);
    if (target.name) fill(messages);
    if (target.name === "benchmark") {
      chosen.value = target.value;
      draw();
    } else if (target.name)
      choicesFor(chosen.value).value = { dataSets: values.getAll("data_sets"), system: values.get("system") };
  }

  const onsubmit = action(messages, ({ target }) => {
    const values = new FormData(target);
    if (!values.has("data_sets")) throw new Error("Tick a data set, or upload one.");
    return start({
      benchmark: chosen.value,
      system: values.get("system"),
      data_sets: values.getAll("data_sets"),
      num_samples: sample.valueAsNumber || null,
      seed: seed.valueAsNumber || 0,
      own_negatives: ownNegatives.checked,
    });
  });

  draw();
  poll(3000, signal, messages, async (timeout) => {
    if (JSON.stringify(await getBenchmarks(timeout)) !== JSON.stringify(benchmarks)) await refresh();
  });
  const kinds = benchmarks.map(({ name, title, description }) =>
    option({ name: "benchmark", value: name, checked: name === chosen.value }, title, description),
  );
  const numbers = h("div", { class: "row end" }, field("Rows to ask", sample), field("Seed", seed), submit("Start"));
  const plan = h(
    "div",
    { class: "plan" },
    options("Benchmark", kinds),
    h("div", { class: "stack tight" }, sets, row(upload), format),
    h("div", { class: "stack" }, systems, numbers),
  );
  return h("form", { onsubmit, onchange }, upload.takesDropsOn(card({}, plan, messages)));
}
