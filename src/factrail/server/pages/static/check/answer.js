// An answer with its claims marked by status, and their wrong words highlighted.

import { button } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { badge, toneOf } from "../shared/icons.js";
import { marker } from "../shared/marks.js";

// No tag of the answer's can load or lead anywhere, or join the page's own headings.
const TAGS = new Set("p ul ol li blockquote pre code strong em s br hr table thead tbody tr th td small".split(" "));

/**
 * `tree` is the answer's Markdown, as the server gives it. Without one the answer is plain text.
 * With `onChoose`, each claim can be chosen, and the one at `chosen` is pressed.
 */
export function markedAnswer({ answer, claims, tree }, chosen, onChoose) {
  const part = marker(
    answer,
    claims.flatMap((claim) => claim.flags),
    "wrong",
  );
  const nodes = tree ?? [{ tag: "p", children: [{ start: 0, end: Array.from(answer).length }] }];
  const lastWords = new Map();

  function words(place, start, end) {
    const kind = `words ${toneOf(claims[place].status)}${place === chosen ? " chosen" : ""}`;
    const element = h("span", { class: kind, ...(onChoose && { onclick: () => onChoose(place) }) }, part(start, end));
    lastWords.set(place, element);
    return element;
  }

  function text({ start: at, end }) {
    const parts = [];
    claims.forEach((claim, place) => {
      const [from, to] = [Math.max(claim.start, at), Math.min(claim.end, end)];
      if (from >= to) return;
      parts.push(part(at, from), words(place, from, to));
      at = to;
    });
    return [parts, part(at, end)];
  }

  function draw(node) {
    if (!node.tag) return text(node);
    const children = node.children.map(draw);
    if (node.tag === "table") return h("div", { class: "scroller", tabindex: 0 }, h("table", {}, children));
    if (TAGS.has(node.tag)) return h(node.tag, { value: node.number, dir: node.tag === "p" && "auto" }, children);
    return node.tag === "a" ? h("span", { class: "label" }, children) : h("p", { class: "title" }, children);
  }

  const element = h("div", { class: `answer${onChoose ? " choosable" : ""}` }, nodes.map(draw));
  claims.forEach((claim, place) => {
    const attributes = {
      "aria-pressed": String(place === chosen),
      "aria-label": `${badge(claim.status).textContent}: ${claim.text}`,
      "data-key": `claim ${place}`,
    };
    const status = onChoose ? button(badge(claim.status), () => onChoose(place), attributes) : badge(claim.status);
    const tail = h("span", { class: "claim" }, status);
    const last = lastWords.get(place);
    if (last) (last.closest("small") ?? last).after(tail);
    else element.append(tail);
  });
  return element;
}

/** A claim as it reads once its Markdown is rendered. */
export function plainText({ answer, tree }, claim) {
  const letters = Array.from(answer);
  const isInline = (tag) => ["strong", "em", "s", "code", "a"].includes(tag);
  const read = ({ tag, children, start, end }) =>
    tag
      ? (isInline(tag) ? "" : " ") + children.map(read).join("")
      : letters.slice(Math.max(start, claim.start), Math.min(end, claim.end)).join("");
  return tree.map(read).join("").replace(/\s+/g, " ").trim() || claim.text;
}

/** Why each of a claim's flagged stretches is wrong. */
export function reasons({ flags, status }, verdict) {
  const words = (flag) => (verdict ? plainText(verdict, flag) : flag.text);
  const reason = (flag) => h("li", {}, h("mark", { class: "wrong" }, words(flag)), " ", flag.reason);
  return flags.length > 0 && h("ul", { class: `reasons ${toneOf(status)}` }, flags.map(reason));
}
