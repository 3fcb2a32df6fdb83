// The banner at the top of the overview and of the fleet.
import { h } from "./dom.js";

const marks = { HEALTHY: "✓", WARNING: "!", CRITICAL: "✕", UNKNOWN: "?" };

export const verdict = (status, title, ...content) =>
  h(`section.verdict.${status.toLowerCase()}`, { id: "verdict", "aria-label": "Verdict" },
  h("span.mark", { "aria-hidden": "true" }, marks[status]),
  h("div", h("h2", title, h("span.unseen", ` (${status})`)), ...content));
