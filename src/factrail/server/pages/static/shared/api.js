// Calling the server. A refusal becomes an Error with a message for the reader, and the other keys of its body.

import { askForKey, storedKey } from "./key.js";

export const api = routesUnder("v1/");

/** The routes that serve only these pages. */
export const internal = routesUnder("internal/");

const BUSY = "The server is busy. Wait a moment, and try again.";
const BY_STATUS = {
  413: "This is larger than the server takes. Send less at a time.",
  429: BUSY,
  502: "The server cannot be reached just now (error 502). Try again in a moment.",
  503: BUSY,
  504: "The server took too long to reply (error 504). Try again in a moment.",
};
const FILE_CHANGED = "The file has changed or moved since it was chosen. Choose it again.";
const NOT_OURS = "Something other than factrail replied, such as a sign-in page. Reload: what you typed is kept.";

function routesUnder(root) {
  const json = async (path, request) => {
    const response = await call(root + path, request);
    return response.json().catch(() => Promise.reject(new Error(NOT_OURS)));
  };
  return {
    get: (path, query, signal) => json(path + queryString(query), { signal }),
    post: (path, body, signal) =>
      json(path, { method: "POST", body: body && asJson(body), type: body && "application/json", signal }),
    upload: (path, file, query) =>
      json(path + queryString({ name: plainName(file), ...query }), {
        method: "POST",
        body: file,
        type: "application/octet-stream",
      }),
    async delete(path) {
      if ((await call(root + path, { method: "DELETE" })).status !== 204) throw new Error(NOT_OURS);
    },
    // A plain link could not carry the key.
    async download(path, name) {
      const href = URL.createObjectURL(await (await call(root + path, {})).blob());
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  };
}

async function call(path, request) {
  const [key, { type, ...options }] = [storedKey(), request];
  const headers = { ...(type && { "Content-Type": type }), ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch(async () => {
    // A browser refuses to read a file that was saved again after it was chosen.
    if (options.body instanceof File)
      await options.body.arrayBuffer().catch(() => Promise.reject(new Error(FILE_CHANGED)));
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  const isOurs = typeof problem?.error === "string" && typeof problem.code === "string";
  const onlyChecks = isOurs && problem.error.startsWith("This key can only");
  if (response.status === 401 || onlyChecks) {
    const why = onlyChecks ? "That key opens only the Check page. This page needs the main one." : "That key is wrong.";
    if (storedKey() === key) await askForKey(key !== null && why, { keepsKey: onlyChecks });
    return call(path, request);
  }
  const message = isOurs && response.status !== 429 ? problem.error : BY_STATUS[response.status];
  const error = new Error(message ?? `The server failed (error ${response.status}). Try again in a moment.`);
  throw Object.assign(error, isOurs && problem);
}

// The server takes only a name that every file system would. A log's often holds a time, with colons.
export const plainName = ({ name }) => name.replace(/[:*?"<>|\\]|^\./g, "-");

// A paste can end in half of an emoji, which the server would refuse.
const asJson = (body) => JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));

function queryString(query = {}) {
  const given = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}
