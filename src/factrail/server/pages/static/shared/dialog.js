// Asking before something that is hard to take back.

import { ignoreRepeats } from "./clicks.js";
import { button, row, submit } from "./controls.js";
import { h, keepFocusNear } from "./dom.js";

/** Whether the user chose `label`, and neither Cancel nor Escape. Cancel has the focus, unless `content` takes it. */
export function dialog(heading, label, ...content) {
  return new Promise((resolve) => {
    // The control that opened it may be redrawn meanwhile.
    const opener = document.activeElement.closest(".card, main");

    function onclose() {
      ignoreRepeats();
      element.remove();
      keepFocusNear(opener);
      resolve(element.returnValue === "yes");
    }

    const cancel = button("Cancel", () => element.close(), { autofocus: true });
    const buttons = row(submit(label, { value: "yes" }), cancel);
    const form = h("form", { method: "dialog", class: "stack" }, h("h2", {}, heading), content, buttons);
    const element = h("dialog", { "aria-label": heading, onclose }, form);
    document.body.append(element);
    element.showModal();
    element.scrollTop = 0;
  });
}
