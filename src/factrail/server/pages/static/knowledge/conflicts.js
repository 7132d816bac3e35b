import { h } from "../shared/dom.js";
export function conflictsCard() { return Object.assign(h("div"), { refresh() {} }); }
