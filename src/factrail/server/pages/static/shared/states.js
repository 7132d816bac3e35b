// Empty, loading, error and out-of-date states, and the ways into them.

import { ignoreRepeats } from "./clicks.js";
import { button } from "./controls.js";
import { fill, h, keepFocusNear } from "./dom.js";
import { icon } from "./icons.js";
import { forBrowser } from "./wording.js";

const [NOTICEABLE, LONG, TOO_LONG_FOR_A_POLL] = [500, 2500, 10_000];
const UNREADABLE = "The server's reply could not be shown. Reload: what you typed is kept.";
// The server would refuse the same request again.
const FINAL = ["invalid", "too_large", "not_found", "conflict"];

export function empty(heading, ...advice) {
  return h("div", { class: "empty" }, h("strong", {}, heading), h("p", {}, advice));
}

export function waiting(label, ...controls) {
  return h("p", { class: "waiting", role: "status" }, icon("spinner"), `${label}…`, controls);
}

export function failure(error, retry) {
  // That is a fault of the page's own, or a reply of another shape, and its message would help no reader.
  if (error instanceof TypeError) reportError(error);
  const message = h("p", {}, error instanceof TypeError ? UNREADABLE : forBrowser(error.message));
  const again = retry && !FINAL.includes(error.code) && button("Try again", retry);
  return h("div", { class: "notice bad", role: "alert" }, icon("alert"), message, again);
}

export function caution(words, ...controls) {
  const message = h("p", {}, typeof words === "string" ? forBrowser(words) : words);
  return h("div", { class: "notice doubt" }, icon("alert"), message, controls);
}

export function note(words, ...controls) {
  return h("div", { class: "notice busy", role: "status" }, icon("tick"), h("p", {}, words), controls);
}

/** `promise`, unless `signal` is aborted first. */
function unless(signal, promise) {
  const aborted = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  return Promise.race([promise, aborted]);
}

/**
 * An element that shows the result of a request. Of two loads that overlap, the later wins.
 *
 * `load(label, get, draw, retry)` shows what `draw` makes of the result of `get(signal)`, and gives whether it did.
 * `outdate(reason, control)` takes the colour out of what is shown, and says why. With no reason it puts it back.
 */
export function region(attributes = {}) {
  const [status, content] = [h("div", { class: "status" }), h("div", { class: "stack content" })];
  const element = h("div", { class: "stack", ...attributes }, status, content);
  let loading = null;
  let outdated = [];

  function drawStatus() {
    const [reason, control] = outdated;
    content.classList.toggle("stale", Boolean(reason));
    if (content.contains(document.activeElement)) keepFocusNear(element);
    if (!loading) fill(status, reason && h("div", { role: "status" }, caution(reason, control)));
  }

  element.show = (...children) => {
    loading?.abort();
    [loading, outdated, element.ariaBusy] = [null, [], null];
    drawStatus();
    fill(content, children);
  };
  element.outdate = (reason, control) => {
    if (reason === outdated[0]) return;
    outdated = [reason, control];
    drawStatus();
  };
  element.load = async (label, get, draw, retry = () => element.load(label, get, draw)) => {
    loading?.abort();
    const mine = (loading = new AbortController());
    const cancel = button("Cancel", () => mine.abort(new Error("Cancelled, so there is no result.")));
    const wait = () => loading === mine && fill(status, waiting(label, cancel));
    if (content.querySelector(":scope > .empty, :scope > .notice")) fill(content);
    if (content.firstChild && !outdated[0]) setTimeout(wait, NOTICEABLE);
    else wait();
    element.ariaBusy = "true";
    try {
      const result = await unless(mine.signal, get(mine.signal));
      if (loading !== mine) return false;
      loading = null;
      element.show(draw(result));
      return true;
    } catch (error) {
      if (!mine.signal.aborted || loading === mine) element.show(failure(error, retry));
      return false;
    }
  };
  return element;
}

/** A region that starts loading at once. */
export function loaded(label, get, draw) {
  const element = region();
  element.load(label, get, draw);
  return element;
}

/** A listener that runs `work` once at a time, and shows in `messages` that it is slow, or has failed. */
export function action(messages, work) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (isBusy) return;
    const [finished, patience] = [ignoreRepeats(), new AbortController()];
    const stop = () =>
      patience.abort(new Error("You stopped waiting. The server may still do it: look before you retry."));
    const slow = waiting("Waiting for the server", button("Stop waiting", stop));
    const timer = setInterval(
      () => document.querySelector("dialog") || slow.isConnected || messages.append(slow),
      LONG,
    );
    [isBusy, control.ariaBusy] = [true, "true"];
    fill(messages);
    try {
      await unless(patience.signal, work(event));
    } catch (error) {
      messages.append(failure(error));
      messages.scrollIntoView({ block: "nearest" });
    }
    clearInterval(timer);
    if (slow.contains(document.activeElement)) control.focus({ preventScroll: true });
    slow.remove();
    finished();
    [isBusy, control.ariaBusy] = [false, null];
  };
}

/** Call `step(signal)` every so often while the tab is in view, until it returns false. A failure shows, and it goes on. */
export async function poll(milliseconds, signal, messages, step) {
  for (let shown = null; ;) {
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (signal.aborted) return;
    if (document.hidden) continue;
    try {
      const timeout = AbortSignal.timeout(TOO_LONG_FOR_A_POLL);
      const goesOn = await unless(timeout, step(timeout));
      shown = shown?.remove();
      if (goesOn === false) return;
    } catch (error) {
      const cause = error.name === "TimeoutError" ? "The server does not answer." : error.message;
      if (!shown?.isConnected) messages.append((shown = failure({ message: `${cause} What is shown may be old.` })));
    }
  }
}
