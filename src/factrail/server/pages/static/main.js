// The shell: draws the page that the address names.

import { auditsPage } from "./audit/page.js";
import { auditPage } from "./audit/view.js";
import { checkPage } from "./check/page.js";
import { evaluatePage } from "./evaluate/page.js";
import { examsPage } from "./exams/page.js";
import { knowledgePage } from "./knowledge/page.js";
import { comparePage } from "./runs/compare.js";
import { historyPage } from "./runs/history.js";
import { runPage } from "./runs/page.js";
import { currentAddress, keepPlace } from "./shared/address.js";
import { fill, h } from "./shared/dom.js";
import { empty } from "./shared/states.js";

const main = document.querySelector("main");
let visit = new AbortController();

function pageAt([section = "check", ...ids], signal) {
  if (section === "check") return checkPage(signal);
  if (section === "audit") return ids.length === 0 ? auditsPage(signal) : auditPage(ids[0], signal);
  if (section === "evaluate") return evaluatePage(signal);
  if (section === "exams") return examsPage(signal);
  if (section === "knowledge") return knowledgePage(signal);
  if (section === "runs" && ids.length === 0) return historyPage(signal);
  if (section === "runs" && ids.length === 1) return runPage(ids[0], signal);
  if (section === "runs" && ids.length === 2) return comparePage(...ids, signal);
  return empty("There is no such page", h("a", { href: "#/check" }, "Check an answer"));
}

function draw() {
  visit.abort();
  document.querySelector("dialog")?.close();
  visit = new AbortController();
  const { path } = currentAddress();
  document.title = "factrail";
  for (const link of document.querySelectorAll(".masthead nav a")) {
    const isHere = link.hash === `#/${path[0] ?? "check"}`;
    link.ariaCurrent = isHere ? "page" : null;
    if (isHere) document.title = [...path.slice(1), link.textContent, "factrail"].join(" · ");
  }
  fill(main, pageAt(path, visit.signal));
  keepPlace(visit.signal);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  draw();
  main.focus({ preventScroll: true });
});
draw();
