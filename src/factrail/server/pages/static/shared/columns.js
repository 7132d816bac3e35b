// Asking which column is which, when the server does not recognise a file's.

import { field } from "./controls.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { title } from "./format.js";
import { failure } from "./states.js";

/** The result of `upload(column)`, where `column` is a list of the user's choices, each as FIELD=NAME. */
export async function withColumns(file, upload) {
  const lists = new Map();
  const chosen = () => [...lists.values()].filter(({ value }) => value);

  // An answer that is its own evidence would always pass.
  function refuseRepeats() {
    for (const list of lists.values()) {
      const isRepeated = chosen().some((other) => other !== list && other.value === list.value);
      list.setCustomValidity(isRepeated ? "Choose a different column for each." : "");
    }
  }

  function listOf(name, required, columns) {
    const none = h("option", { value: "" }, required ? "Choose a column" : "None");
    const choices = columns.map((column) => h("option", { value: column }, column.slice(0, 60)));
    return h("select", { name, required, onchange: refuseRepeats, autofocus: true }, none, choices);
  }

  for (;;) {
    try {
      return await upload(chosen().map(({ name, value }) => `${name}=${value}`));
    } catch (error) {
      for (const [name, required] of Object.entries(error.fields ?? {}))
        lists.set(name, listOf(name, required, error.columns));
      if (lists.size === 0 || error.code !== "invalid") throw error;
      const fields = [...lists].map(([name, list]) => field(title(name), list, !list.required && "optional"));
      const heading = `Which column of ${file.name} is which?`;
      if (!(await dialog(heading, "Continue", !error.fields && failure(error), fields))) throw error;
    }
  }
}
