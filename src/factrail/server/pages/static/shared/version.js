// Noticing that the knowledge base has changed, whether in this tab, in another, or from the command line.

import { internal } from "./api.js";
import { poll } from "./states.js";

export const currentVersion = async (signal) => (await internal.get("kb/version", {}, signal)).version;

/** Give `onLook` the base's version every so often, while `isWanted()`. */
export function watchVersion(signal, messages, onLook, isWanted = () => true) {
  poll(1500, signal, messages, async (timeout) => void (isWanted() && onLook(await currentVersion(timeout))));
}
