// Calling the server. A refusal becomes an Error with the server's message, and the other keys of its body.

import { askForKey, storedKey } from "./key.js";

export const api = routesUnder("v1/");

/** The routes that serve only these pages. */
export const internal = routesUnder("internal/");

function routesUnder(root) {
  return {
    get: async (path, query) => (await call(root + path + queryString(query))).json(),
    post: async (path, body) =>
      (await call(root + path, "POST", JSON.stringify(body), body && "application/json")).json(),
    upload: async (path, file) =>
      (await call(root + path + queryString({ name: file.name }), "POST", file, "application/octet-stream")).json(),
    delete: (path) => call(root + path, "DELETE"),
    // A plain link could not carry the key.
    async download(path, name) {
      const href = URL.createObjectURL(await (await call(root + path)).blob());
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  };
}

async function call(path, method = "GET", body = undefined, type = undefined) {
  const key = storedKey();
  const headers = { ...(type && { "Content-Type": type }), ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { method, body, headers }).catch(() => {
    throw new Error("The server does not answer. Is factrail serve still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (storedKey() === key) await askForKey(key !== null);
    return call(path, method, body, type);
  }
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.error ?? `The server replied with status ${response.status}.`), problem);
}

function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}
