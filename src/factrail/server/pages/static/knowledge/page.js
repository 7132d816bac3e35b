// The Knowledge page: asking the base, reading it and changing it. Every part follows a change, whoever made it.

import { pageHeading } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { currentVersion, watchVersion } from "../shared/version.js";
import { askCard } from "./ask.js";
import { conflictsCard } from "./conflicts.js";
import { factsCard } from "./facts.js";
import { historyCard } from "./history.js";
import { sourcesCard } from "./sources.js";
import { writingCard } from "./writing.js";

export function knowledgePage(signal) {
  const [messages, seen] = [h("div"), new Set()];
  let [writes, lastLook] = [0, undefined];

  /** Every change goes through here. `except` is a part that shows the change by itself. */
  async function write(send, except) {
    writes += 1;
    try {
      const change = await send();
      seen.add(await currentVersion(AbortSignal.timeout(2000)).catch(() => null));
      if (!signal.aborted) parts.forEach((part) => part !== except && part.refresh());
      return change;
    } finally {
      writes -= 1;
    }
  }

  function look(version) {
    // A version that appears during a write is most likely that write's own, whose reply is on its way.
    const mayBeOurs = writes > 0 && version !== lastLook;
    const isBack = lastLook === null && seen.has(version);
    lastLook = version;
    if (isBack) [ask, facts, history, sources].forEach((part) => part.refresh());
    if (version === null || mayBeOurs || seen.has(version)) return;
    seen.add(version);
    parts.forEach((part) => part.refresh());
  }

  const [ask, history, writing] = [askCard(), historyCard(write), writingCard(write)];
  const facts = factsCard(write, history.showFact, ask.suggest);
  const [sources, conflicts] = [sourcesCard(write, facts.showSource), conflictsCard(write, signal)];
  const parts = [ask, facts, history, writing, sources, conflicts];
  currentVersion(signal).then(
    (version) => seen.add(version),
    () => {},
  );
  watchVersion(signal, messages, look);
  const columns = [
    h("div", { class: "stack" }, writing, sources, conflicts),
    h("div", { class: "stack" }, facts, history),
  ];
  return [
    pageHeading("Knowledge", "Facts that can be corrected. Answers follow the latest, and nothing is forgotten."),
    messages,
    sources.takesDropsOn(h("div", { class: "stack" }, ask, h("div", { class: "pair trailing" }, columns))),
  ];
}
