// How an action went, in words.
import { toast } from "./dom.js";

export const statusTones = {
  DONE: "healthy", FAILED: "critical", UNKNOWN: "unknown", PENDING: "pending", REFUSED: "warning", REJECTED: "warning",
};

const nameOf = (result) => result.target ?? result.unit ?? result.container;

const wentWell = {
  PENDING: () => "It waits for approval.",
  APPROVED: () => "Approved. The agent can now make the call.",
  REJECTED: () => "Rejected. Nothing was changed.",
  DONE: (results) => `Done: ${results.map((r) => `${nameOf(r)} ${r.action}`).join(", ")}.`,
};

// tellOutcome takes an action's report, or the result of a tool that changes something. If any target went wrong, it tells of those.
export function tellOutcome(answer) {
  const results = answer.results ?? [answer];
  const wrong = results.filter((r) => !wentWell[r.status]);
  const words = wrong.length > 0 ? wrong.map((r) => `${r.status}: ${nameOf(r)}. ${r.error}`) : [wentWell[results[0].status](results)];
  const warnings = new Set(results.map((r) => r.warning).filter(Boolean));
  toast([...words, ...warnings].join(" "), wrong.length > 0);
}
