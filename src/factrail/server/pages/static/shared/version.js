// Noticing that the knowledge base has changed, whether in this tab, in another, or from the command line.

import { internal } from "./api.js";
import { poll } from "./states.js";

export const currentVersion = async (signal) => (await internal.get("kb/version", {}, signal)).version;

/** Give `onLook` the base's version every so often while `isWanted()`, or null if the server does not say. */
export function watchVersion(signal, messages, onLook, isWanted = () => true) {
  poll(1500, signal, messages, async (timeout) => {
    if (!isWanted()) return;
    let version = null;
    try {
      version = await currentVersion(timeout);
    } finally {
      onLook(version);
    }
  });
}
