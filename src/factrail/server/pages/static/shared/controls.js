// The parts that every page is put together from.

import { h, reveal } from "./dom.js";
import { count } from "./format.js";

export function pageHeading(heading, lead, ...actions) {
  return h("header", { class: "heading" }, h("div", {}, h("h1", {}, heading), h("p", {}, lead)), row(actions));
}

/** A box with a heading. `aside` stands opposite the heading. */
export function card({ heading, aside, kind = "" }, ...content) {
  const top = heading && h("header", {}, h("h2", {}, heading), aside);
  return h("section", { class: `card ${kind}` }, top, content);
}

export function row(...children) {
  return h("div", { class: "row" }, children);
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
}

export function submit(label, attributes = {}) {
  return h("button", { class: "primary", "data-key": label, ...attributes }, label);
}

export function field(label, control, hint) {
  return h("label", { class: "field" }, h("span", {}, label, hint && h("small", {}, ` ${hint}`)), control);
}

export function tick(label, checkbox) {
  return h("label", { class: "tick" }, checkbox, label);
}

/** A radio button or a checkbox, with a title and a line about it. */
export function option(input, heading, about) {
  const words = h("span", {}, h("strong", {}, heading), about && h("small", {}, about));
  const control = h("input", { type: "radio", "data-key": `${input.name} ${input.value}`, ...input });
  return h("label", { class: "option" }, control, words);
}

export function options(legend, ...choices) {
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "options" }, choices));
}

/** A drop-down list of `[value, label]` pairs. */
export function select(label, choices, chosen, onChoose) {
  const attributes = { "aria-label": label, "data-key": label, onchange: (event) => onChoose(event.target.value) };
  const entries = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", attributes, entries);
}

export function pager(offset, size, total, onMove) {
  if (total <= size) return null;
  // A disabled button would lose the keyboard's focus on the last page.
  const step = (label, to) => {
    const isPossible = to > -size && to < total;
    const move = ({ target }) => {
      const list = target.closest(".card");
      onMove(Math.max(to, 0));
      if (list.getBoundingClientRect().top < 0) reveal(list);
    };
    return button(label, (event) => isPossible && move(event), { "aria-disabled": !isPossible });
  };
  const place = `${count(offset + 1)}–${count(Math.min(offset + size, total))} of ${count(total)}`;
  const steps = row(step("Previous", offset - size), step("Next", offset + size));
  return h("div", { class: "pager" }, h("span", { class: "quiet" }, place), steps);
}

/** A large figure with its name above and a note below. */
export function tile(name, value, note, ...more) {
  return h("div", { class: "tile" }, h("span", {}, name), h("strong", {}, value), more, h("small", {}, note));
}
