// The only module that talks to the API. Paths are relative, so a proxy may add a prefix.
import { toQuery } from "./router.js";
import { createSavedStore, createStore } from "./store.js";

const MAX_PAGE = 1000;
const POLL_SECONDS = 0.5; // Short, so that progress looks live.
const RESULT_WAIT_SECONDS = 10;
const UNREACHABLE = "The service cannot be reached. Check that it is running, then try again.";

export const apiKey = createSavedStore(sessionStorage, "key", null);

/** While the service wants a key: `{ refused, answer(key), answered }`. */
export const keyRequest = createStore(null);

function askForKey() {
  if (!keyRequest.get()) {
    const { promise, resolve } = Promise.withResolvers();
    const answer = (key) => {
      apiKey.set(key);
      keyRequest.set(null);
      resolve();
    };
    keyRequest.set({ refused: apiKey.get() !== null, answer, answered: promise });
  }
  return keyRequest.get().answered;
}

// Not fetch, which cannot report an upload's progress.
function exchange(method, path, { query, json, file, onProgress }, key) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `v1/${path}${toQuery(query)}`);
    request.responseType = "blob";
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    if (json) request.setRequestHeader("Content-Type", "application/json");
    if (file) request.setRequestHeader("Content-Type", "application/octet-stream");
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () => resolve({ status: request.status, body: request.response });
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.send(file ?? (json && JSON.stringify(json)));
  });
}

const readJson = async ({ body }) => (body?.size ? JSON.parse(await body.text()) : null);

async function send(method, path, options = {}) {
  const key = apiKey.get();
  const reply = await exchange(method, path, options, key);
  if (reply.status === 401) {
    if (key === apiKey.get()) await askForKey();
    return send(method, path, options);
  }
  if (reply.status < 400) return reply;
  const problem = reply.body?.type.includes("json") ? await readJson(reply) : null;
  throw new Error(problem?.detail ?? `The service answered with status ${reply.status}.`);
}

export const get = (path, query) => send("GET", path, { query }).then(readJson);
export const post = (path, json = {}, query) => send("POST", path, { json, query }).then(readJson);
export const patch = (path, json) => send("PATCH", path, { json }).then(readJson);
export const remove = (path) => send("DELETE", path).then(readJson);

export const upload = (path, file, query, onProgress) =>
  send("POST", path, { file, query: { filename: file.name, ...query }, onProgress }).then(readJson);

export async function getAll(path, query) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...query, limit: MAX_PAGE, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

export const isActive = (job) => job.status === "queued" || job.status === "running";

/** Polls a job until it ends, or until `onUpdate` returns false. */
export async function follow(job, onUpdate) {
  while (onUpdate(job) !== false && isActive(job)) {
    job = await get(`jobs/${job.id}`, { wait: POLL_SECONDS });
  }
  return job;
}

export function failure(job) {
  return new Error(job.error?.detail ?? "The work was cancelled.");
}

/** For the routes that answer 202 with a job until their result has been made. */
async function whenMade(path, query) {
  for (;;) {
    const reply = await send("GET", path, { query });
    if (reply.status !== 202) return reply;
    const { id } = await readJson(reply);
    const job = await get(`jobs/${id}`, { wait: RESULT_WAIT_SECONDS });
    if (!isActive(job) && job.status !== "succeeded") throw failure(job);
  }
}

export const getMade = (path) => whenMade(path).then(readJson);

// A plain link could not carry the key.
export async function download(path, query, filename) {
  const { body } = await whenMade(path, query);
  const href = URL.createObjectURL(body);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
