// Empty, loading and error states, and the ways into them.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

export function empty(heading, ...advice) {
  return h("div", { class: "empty" }, h("strong", {}, heading), h("p", {}, advice));
}

export function waiting(label) {
  return h("p", { class: "waiting", role: "status" }, icon("spinner"), `${label}…`);
}

export function failure(error, retry) {
  const again = retry && h("button", { type: "button", onclick: retry }, "Try again");
  return h("div", { class: "notice bad", role: "alert" }, icon("alert"), h("p", {}, error.message), again);
}

export function caution(...words) {
  return h("div", { class: "notice doubt" }, icon("alert"), h("p", {}, words));
}

/**
 * An element with a method `load(label, get, draw)`, which shows what `draw` makes of `get`'s result.
 * What it held stays in view, dimmed, until then. Of two loads that overlap, the later wins.
 */
export function region(attributes = {}) {
  const element = h("div", { class: "stack", ...attributes });
  let latest;
  element.load = async (label, get, draw) => {
    const mine = (latest = {});
    if (!element.firstChild || element.querySelector(":scope > .empty, :scope > .notice"))
      fill(element, waiting(label));
    element.ariaBusy = "true";
    let show;
    try {
      const result = await get();
      show = () => draw(result);
    } catch (error) {
      show = () => failure(error, () => element.load(label, get, draw));
    }
    if (mine !== latest) return;
    element.ariaBusy = null;
    fill(element, show());
  };
  return element;
}

/** A region that starts loading at once. */
export function loaded(label, get, draw) {
  const element = region();
  element.load(label, get, draw);
  return element;
}

/** A listener that runs `work` once at a time, and shows its failure in `messages`. */
export function action(messages, work) {
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    fill(messages);
    try {
      await work(event);
    } catch (error) {
      fill(messages, failure(error));
      messages.scrollIntoView({ block: "nearest" });
    }
    control.ariaBusy = null;
  };
}

/** Call `step` every so often while the tab is in view, until it returns false. A failure shows, and it goes on. */
export async function poll(milliseconds, signal, messages, step) {
  for (let hasFailed = false; ;) {
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (signal.aborted) return;
    if (document.hidden) continue;
    try {
      const goesOn = await step();
      if (hasFailed) fill(messages);
      hasFailed = false;
      if (goesOn === false) return;
    } catch (error) {
      if (!hasFailed) fill(messages, failure(error));
      hasFailed = true;
    }
  }
}
