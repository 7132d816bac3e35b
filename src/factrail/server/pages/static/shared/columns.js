// Asking which column is which, when the server does not recognise a file's.

import { field } from "./controls.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { title } from "./format.js";

const REPEATED = "Choose a different column for each.";

/** The result of `upload(column)`, where `column` is a list of the user's choices, each as FIELD=NAME. */
export async function withColumns(file, upload, chosen = {}) {
  try {
    return await upload(Object.entries(chosen).map((pair) => pair.join("=")));
  } catch (error) {
    if (!error.fields) throw error;
    // An answer that is its own evidence would always pass.
    const isRepeated = (list) => list.value && lists.some((other) => other !== list && other.value === list.value);
    const onchange = () => lists.forEach((list) => list.setCustomValidity(isRepeated(list) ? REPEATED : ""));
    const lists = Object.entries(error.fields).map(([name, required], place) => {
      const choices = error.columns.map((column) => h("option", { value: column }, column.slice(0, 60)));
      const none = h("option", { value: "" }, required ? "Choose a column" : "None");
      return h("select", { name, required, onchange, autofocus: place === 0 }, none, choices);
    });
    const fields = lists.map((list) => field(title(list.name), list, !list.required && "optional"));
    if (!(await dialog(`Which column of ${file.name} is which?`, "Continue", fields))) throw error;
    const more = lists.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    return withColumns(file, upload, { ...chosen, ...Object.fromEntries(more) });
  }
}
