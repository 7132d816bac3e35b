// Choosing a benchmark, data and a system, and watching the run.

import { currentRun } from "../runs/current.js";
import { api } from "../shared/api.js";
import { card, field, option, options, pageHeading, row, submit } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { action, empty, loaded } from "../shared/states.js";
import { removeButton, uploadButton } from "./upload.js";

const getBenchmarks = async () => (await api.get("benchmarks")).benchmarks;

export function evaluatePage(signal) {
  const placeholder = empty("Nothing is running", "The score and the items appear here as they come in.");
  const current = currentRun(signal, placeholder, () => true);
  return [
    pageHeading("Evaluate", "Measure how far a checker, an editor or a solver can be trusted."),
    loaded("Loading the benchmarks", getBenchmarks, (benchmarks) => planForm(benchmarks, current.start)),
    current,
  ];
}

function planForm(benchmarks, start) {
  const [messages, data, systems] = [h("div"), h("div", { class: "stack tight" }), h("div")];
  const sample = h("input", { type: "number", name: "num_samples", min: 1, max: 1e9, placeholder: "All" });

  function drawData(benchmark, chosen = benchmark.data_sets.find((each) => !each.problem)) {
    async function refresh(added) {
      benchmarks = await getBenchmarks();
      drawData(
        benchmarks.find(({ name }) => name === benchmark.name),
        added,
      );
    }
    const choice = (dataSet) => {
      const input = { type: "checkbox", name: "data_sets", value: dataSet.id, disabled: Boolean(dataSet.problem) };
      const about = [
        dataSet.problem ?? dataSet.description,
        " ",
        removeButton(benchmark.name, dataSet, messages, refresh),
      ];
      return option({ ...input, checked: dataSet.id === chosen?.id }, dataSet.name, about);
    };
    const upload = row(uploadButton(benchmark.name, messages, refresh));
    const none = benchmark.data_sets.length === 0 && h("p", { class: "quiet" }, "None yet. Upload your own.");
    fill(data, options("Data", benchmark.data_sets.map(choice), none), upload, h("small", {}, benchmark.data_format));
  }

  function choose(name) {
    const benchmark = benchmarks.find((each) => each.name === name);
    const choice = ({ id, name, description }, place) =>
      option({ name: "system", value: id, checked: !place }, name, description);
    drawData(benchmark);
    fill(systems, options("System", benchmark.systems.map(choice)));
    fill(messages);
  }

  const onsubmit = action(messages, ({ target }) => {
    const values = new FormData(target);
    if (!values.has("data_sets")) throw new Error("Tick a data set, or upload one.");
    const [benchmark, system] = [values.get("benchmark"), values.get("system")];
    return start({
      benchmark,
      system,
      data_sets: values.getAll("data_sets"),
      num_samples: sample.valueAsNumber || null,
    });
  });

  choose(benchmarks[0].name);
  const kinds = benchmarks.map(({ name, title, description }, place) =>
    option({ name: "benchmark", value: name, checked: !place, onchange: () => choose(name) }, title, description),
  );
  const last = h(
    "div",
    { class: "stack" },
    systems,
    h("div", { class: "row end" }, field("Rows to ask", sample), submit("Start")),
  );
  return h(
    "form",
    { onsubmit },
    card({}, h("div", { class: "plan" }, options("Benchmark", kinds), data, last), messages),
  );
}
