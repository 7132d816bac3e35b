// Choosing files, or dropping them.

import { fill, h } from "./dom.js";
import { action, failure } from "./states.js";

export const DOCUMENTS = "PDF, Word, HTML, spreadsheets, email, JSON or text";
const MEDIA = /^(?:image|audio|video)\//;

// A file that misses its target would make the browser leave the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => hasFiles(event) && event.preventDefault());

const hasFiles = (event) => event.dataTransfer?.types.includes("Files");

/**
 * A button that gives each chosen file to `take`, in turn. One that fails does not stop the others.
 * `button.takesDropsOn(element)` does the same for the files that are dropped on an element, and returns it.
 */
export function fileButton(label, messages, take, { multiple = true } = {}) {
  const waiting = [];
  const takeAll = action(messages, async () => {
    while (waiting.length > 0) {
      const file = waiting.shift();
      try {
        if (MEDIA.test(file.type)) throw new Error("Pictures, sound and video cannot be read. Give its text instead.");
        await take(file);
      } catch ({ message }) {
        messages.append(failure({ message: message.includes(file.name) ? message : `${file.name}: ${message}` }));
        messages.scrollIntoView({ block: "nearest" });
      }
    }
  });

  function onchange(event) {
    waiting.push(...input.files);
    input.value = "";
    takeAll(event);
  }

  const input = h("input", { type: "file", multiple, class: "unseen", "data-key": label, onchange });
  const element = h("label", { class: "button" }, label, input);
  element.takesDropsOn = (target) => {
    target.addEventListener("dragover", (event) => hasFiles(event) && target.classList.add("dropping"));
    target.addEventListener("dragleave", () => target.classList.remove("dropping"));
    target.addEventListener("drop", (event) => {
      target.classList.remove("dropping");
      if (!hasFiles(event)) return;
      if (!multiple && event.dataTransfer.files.length > 1)
        return fill(messages, failure({ message: "Drop one file at a time." }));
      input.files = event.dataTransfer.files;
      input.dispatchEvent(new Event("change"));
    });
    return target;
  };
  return element;
}
