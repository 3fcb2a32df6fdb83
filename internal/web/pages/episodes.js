// How long an incident lasted, and how it ended. One that an earlier version stored has no episodes and no ending.
import { clock, elapsed } from "./dom.js";

export const endings = {
  recovered: "recovered",
  restarted: "crashed and restarted",
  stopped: "stopped",
  removed: "removed",
  reset: "reset, not started",
  dropped: "no longer watched",
  changed: "changed severity",
};

// freshest is an incident as the latest poll has it, if it has it.
export const freshest = (stored, o) => o.incidents.find((i) => i.id === stored.id) ?? stored;

export const episodesOf = (i) => i.episodes ?? [{ number: 1, kind: i.kind, severity: i.severity, from: i.openedAt, to: i.endedAt }];

export const lengthOf = (i) => elapsed(i.downtimeSeconds != null
  ? i.downtimeSeconds * 1000
  : (i.endedAt ? Date.parse(i.endedAt) : clock.now()) - Date.parse(i.openedAt));

// isDowntime tells whether an incident's length is time in which something was down.
export const isDowntime = (i) => i.severity === "CRITICAL" && i.downtimeSeconds != null;

export const lengthInWords = (i) => (isDowntime(i) ? `down ${lengthOf(i)}` : `lasted ${lengthOf(i)}`);

// standingOf is a badge's tone and words. Only what works again is green.
export function standingOf(i) {
  if (i.state === "open") return { tone: i.severity, words: "open" };
  if (i.ending !== "recovered") return { tone: "plain", words: endings[i.ending] ?? i.state };
  return i.state === "closed" ? { tone: "healthy", words: "recovered" } : { tone: "pending", words: "recovering" };
}
