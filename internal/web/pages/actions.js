// The audit trail: all that was asked of the gate, and what came of it. The requests that wait stand above it, as on every page.
import { h, card, badge, busy, toast, counted, dayAndSecond } from "./dom.js";
import { session, get, post, withQuery } from "./api.js";
import { load, loaded } from "./load.js";
import { link } from "./route.js";
import { pagedList } from "./lists.js";
import { openDialog } from "./dialog.js";
import { statusTones, tellOutcome } from "./outcome.js";
import { facts, diff } from "./words.js";

const list = pagedList({
  key: "audit",
  limit: 50,
  none: "Nothing has been asked of the gate.",
  async read({ search, cursor, limit }) {
    const { lines, more } = await get(withQuery("api/audit", { order: "newest", search, before: cursor, limit }));
    return { items: lines, next: more ? lines.at(-1).record.seq : undefined };
  },
});

const eventTones = { refused: "warning", rejected: "warning", asked: "pending" };

function eventBadge({ event, outcomes }) {
  if (!outcomes) return badge(eventTones[event] ?? "plain", event === "intent" ? "started" : event);
  const { status } = outcomes.find((outcome) => !outcome.success) ?? outcomes[0] ?? { status: "UNKNOWN" };
  return badge(statusTones[status] ?? "plain", status);
}

function story({ record: r, news }) {
  const because = r.reason ? `: ${r.reason}` : ".";
  return {
    asked: `Asked for by ${r.who}${because}`,
    approved: `Approved by ${r.approver}.`,
    rejected: `Rejected by ${r.approver}${because}`,
    refused: `Asked for by ${r.who}, and refused${because}`,
    intent: `Started for ${r.who}${r.approver ? `, approved by ${r.approver}` : ""}.`,
    control: r.reason,
  }[r.event] ?? news;
}

const verifiedWords = {
  gone: "The finding is gone.",
  remains: "The finding is still there.",
  replaced: "The finding is gone, and another has taken its place.",
  new: "Nothing was wrong before, and something is now.",
  none: "Nothing was wrong before, and nothing is now.",
  unknown: "Evidence that would tell is missing.",
};

// auditSummary is a record in a line or two.
export function auditSummary(line) {
  const r = line.record, name = r.event === "control" ? `run ${r.run}` : line.what;
  return [
    h("span.what", h("span.name", name), r.host && h("span.tag", r.host)),
    eventBadge(r),
    h("span.muted.when", `${dayAndSecond(r.time)} · ${story(line)}`),
  ];
}

const listed = (all, field) => [...new Set(all.flatMap((one) => one[field] ?? []))];
const summaries = (concerns) => concerns.map((c) => c.summary).join(" ");

const askToUndo = ({ record, what }) => openDialog({
  title: `Undo: ${what}`,
  text: "The undo passes the gate like any change, and is refused if what it would restore has changed again since.",
  submit: "Undo",
  steady: true,
  work: async () => tellOutcome(await post(withQuery("api/tools/action_undo", { host: record.host }), { id: record.id })),
});

function particulars(line) {
  const r = line.record, outcomes = r.outcomes ?? [], verified = listed(outcomes, "verified");
  const undoable = session.role !== "viewer" && outcomes.length > 0 && r.steps.some((step) => step.kept);
  return h("div.inside",
    facts([
      ["Why", summaries(listed(r.steps, "why"))],
      ["Interrupts", listed(r.steps, "interrupts").join(", ")],
      ["Checked", listed(r.steps, "checked").join(" ")],
      ["Warning", listed(r.steps, "warnings").join(" ")],
      ["Verified", listed(verified, "finding").map((finding) => verifiedWords[finding]).join(" ")],
      ["Wrong now", summaries([...listed(verified, "now"), ...listed(outcomes, "diagnosis")])],
      ["Working", listed(verified, "answering").join(", ")],
      ["Failing", listed(verified, "failing").join(", ")],
      ["Not probed", listed(verified, "unprobed").join(", ")],
      ["Undo", listed(r.steps, "undo").join(" ")],
      ["Asked by", r.who],
      [r.event === "rejected" ? "Rejected by" : "Approved by", r.approver],
      ["Policy", r.rule && `${r.decision}, by the setting ${r.rule}`],
      ["Record", [`${r.seq} · ${r.tool} · `, h("a", { href: link("actions", r.id) }, `action ${r.id}`)]],
    ]),
    listed(r.steps, "preview").map((preview) => diff(preview)),
    listed(outcomes, "output").map((output) => h("pre", output)),
    undoable && h("div.controls", h("button.small.undo", { type: "button", onclick: () => askToUndo(line) }, "Undo…")));
}

const row = (line, open = false) =>
  h("details.row.record", { key: line.record.seq, open }, h("summary", auditSummary(line)), particulars(line));

const verify = busy(async () => toast(`The chain verifies: ${counted((await get("api/audit/verify")).records, "record")}.`));

// oneAction has an action's records in their order, with the last one open.
function oneAction(o, id) {
  const answer = load(`action ${id}`, o.auditSeq, () => get(withQuery("api/audit", { id })));
  const rows = ({ lines }) => lines.map((line, i) => row(line, i === lines.length - 1));
  return [
    h("p", h("a", { href: link("actions") }, "← All actions")),
    card({ id: "audit", title: `Action ${id}` },
      loaded(answer, (data) => (data.lines.length > 0 ? rows(data) : h("p.empty", "There is no such action.")))),
  ];
}

export function actionsPage(o, [id]) {
  if (id) return oneAction(o, id);
  const extras = h("div.controls", list.search("Search the audit trail"),
    h("button.small", { id: "verify", type: "button", onclick: verify }, "Verify the chain"));
  return [
    o.pending.length === 0 && h("p.muted", "No request waits for approval."),
    card({ id: "audit", title: "Audit trail", extras }, list.rows(o.auditSeq, (line) => row(line))),
  ];
}
