// An answer with its claims marked by status, and their wrong words highlighted.

import { h } from "../shared/dom.js";
import { badge, toneOf } from "../shared/icons.js";
import { marker } from "../shared/marks.js";

/** With `onChoose`, each claim is a button, and the one at `chosen` is pressed. */
export function markedAnswer(answer, claims, chosen, onChoose) {
  const part = marker(
    answer,
    claims.flatMap((claim) => claim.flags),
    "wrong",
  );
  const parts = [];
  let at = 0;
  claims.forEach((claim, place) => {
    const [start, end] = [Math.max(claim.start, at), Math.max(claim.end, at)];
    const behaviour = onChoose && asButton(place, place === chosen, onChoose);
    const words = h("span", { class: "words" }, part(start, end));
    const attributes = { class: `claim ${toneOf(claim.status)}`, ...behaviour };
    parts.push(part(at, start), h("span", attributes, words, h("span", { class: "tail" }, " ", badge(claim.status))));
    at = end;
  });
  return h("p", { class: "text answer", dir: "auto" }, parts, part(at));
}

/** Why each of a claim's flagged stretches is wrong. */
export function reasons({ flags, status }) {
  const reason = (flag) => h("li", {}, h("mark", { class: "wrong" }, flag.text), " ", flag.reason);
  return flags.length > 0 && h("ul", { class: `reasons ${toneOf(status)}` }, flags.map(reason));
}

// A real button cannot break across lines.
function asButton(place, isPressed, onChoose) {
  return {
    role: "button",
    tabindex: 0,
    "aria-pressed": String(isPressed),
    "data-key": `claim ${place}`,
    onclick: () => onChoose(place),
    onkeydown(event) {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onChoose(place);
    },
  };
}
