// The API key: asked for when the server demands it, and kept until the tab is closed.

import { field, submit } from "./controls.js";
import { h } from "./dom.js";
import { failure } from "./states.js";

const NAME = "factrail API key";
let asking = null;

export const storedKey = () => sessionStorage.getItem(NAME);

/** Requests that are refused together share one dialog. */
export function askForKey(wasWrong) {
  asking ??= new Promise((resolve, reject) => {
    const input = h("input", {
      type: "password",
      required: true,
      pattern: "\\s*[!-~]+\\s*",
      autocomplete: "current-password",
    });
    const form = h(
      "form",
      { method: "dialog", class: "stack" },
      h("h2", { id: "key-heading" }, "This server needs its API key"),
      wasWrong && failure({ message: "That key is wrong." }),
      field("API key", input, "kept until you close this tab"),
      submit("Continue", { value: "given" }),
    );
    const dialog = h("dialog", { "aria-labelledby": "key-heading", onclose }, form);

    function onclose() {
      dialog.remove();
      asking = null;
      if (dialog.returnValue) resolve(sessionStorage.setItem(NAME, input.value.trim()));
      else reject(new Error("This server needs its API key."));
    }

    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
