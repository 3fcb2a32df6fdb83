// What a view reads from the server. The view says what it wants each time it is drawn, and is drawn again when that has come.
import { h, redraw } from "./dom.js";

const retryAfter = 3000; // in milliseconds
const entries = new Map();

// load gives {data, error} for a key, and calls read when the key is new or the version has changed.
// The last data stays while newer is on its way, and also when that fails. A failed read is tried again, unless it was refused.
export function load(key, version, read) {
  if (!entries.has(key)) entries.set(key, { outdated: true });
  const entry = entries.get(key);
  entry.wanted = true;
  const due = entry.outdated || (entry.error ? mayRetry(entry) : entry.version !== version);
  if (due && !entry.reading && !document.hidden) refresh(entry, version, read);
  return entry;
}

// isRefusal tells whether asking again would get the same answer.
const isRefusal = ({ status }) => status >= 400 && status < 500 && status !== 408 && status !== 429;

const mayRetry = ({ error, failedAt }) => !isRefusal(error) && Date.now() - failedAt > retryAfter;

async function refresh(entry, version, read) {
  Object.assign(entry, { version, reading: true, outdated: false });
  try {
    entry.data = await read();
    entry.error = undefined;
  } catch (error) {
    Object.assign(entry, { error, failedAt: Date.now() });
  }
  entry.reading = false;
  redraw();
}

// every is a version that changes once in so many milliseconds.
export const every = (milliseconds) => Math.floor(Date.now() / milliseconds);

// reload reads again all that is shown, as after a change or a lost connection.
export function reload() {
  for (const entry of entries.values()) entry.outdated = true;
  redraw();
}

// forgetUnwanted drops what no view has asked for since it was last called.
export function forgetUnwanted() {
  for (const [key, entry] of entries) {
    if (!entry.wanted) entries.delete(key);
    entry.wanted = false;
  }
}

export const failure = (what, error) => h("p.failure", { role: "alert" },
  h("span", `${what}: ${error.message}`),
  h("button.small", { type: "button", onclick: reload }, "Try again"));

// loaded shows what load gave: its error if it has one, and then its data.
export const loaded = ({ data, error }, view) => [
  error && failure(`This could not be ${data ? "brought up to date" : "loaded"}`, error),
  data === undefined ? !error && h("p.empty", "Loading…") : view(data),
];
