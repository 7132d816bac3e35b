// The API key: asked for when the server demands it, and kept until the tab is closed.

import { field } from "./controls.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { failure } from "./states.js";

const NAME = "factrail API key";
let asking = null;
let wasDeclined = false;

// After a Cancel, only something that the user does brings the dialog back. A page's polling does not.
addEventListener("click", ({ target }) => target.closest("a, button") && (wasDeclined = false), true);
addEventListener("submit", () => (wasDeclined = false), true);

export const storedKey = () => sessionStorage.getItem(NAME);

/** Requests that are refused together share one dialog. `fault` is what was wrong with the last key. */
export function askForKey(fault, { keepsKey }) {
  if (!keepsKey) sessionStorage.removeItem(NAME);
  return (asking ??= ask(fault).finally(() => (asking = null)));
}

async function ask(fault) {
  const input = h("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
    autofocus: true,
  });
  const content = [fault && failure({ message: fault }), field("API key", input, "kept until you close this tab")];
  wasDeclined ||= !(await dialog("This server needs its API key", "Continue", content));
  if (wasDeclined) throw new Error("This server needs its API key. Try again to enter it.");
  sessionStorage.setItem(NAME, input.value.trim());
}
