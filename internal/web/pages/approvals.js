// Requests that wait for a person. Every page shows them.
import { h, age, badge } from "./dom.js";
import { isSupervisor, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { steadyButton } from "./steady.js";
import { tellOutcome } from "./outcome.js";
import { waitingElsewhere } from "./fleet.js";
import { requestWords } from "./words.js";

// askToReject shows what is rejected, and gives the reason to reject, which may be empty.
export const askToReject = (words, reject) => openDialog({
  title: "Reject this request",
  text: requestWords(words),
  fields: [{ name: "reason", label: "Reason", hint: "What the requester is told. It may be left empty." }],
  submit: "Reject",
  work: ({ reason }) => reject(reason),
});

// The words say what would happen, its preview, why, what it interrupts and its undo.
function approval({ record, words }) {
  const answer = async (verb, body) => tellOutcome(await post(`api/actions/${record.id}/${verb}`, body));
  const button = (verb, style, label, work) => steadyButton({ style, label, work, key: `${verb} ${record.id}`, subject: words });
  return h("article.card.approval", { key: record.id },
    h("div.head",
      h("h3", badge("pending", "approval needed"), h("span.kind", `asked by ${record.who}`)),
      h("span.muted", "expires in ", age(record.until))),
    record.reason && h("p.muted", record.reason),
    h("div.foot",
      requestWords(words),
      isSupervisor()
        ? h("div.buttons",
          button("reject", "reject", "Reject…", () => askToReject(words, (reason) => answer("reject", { reason }))),
          button("approve", "primary.approve", "Approve", () => answer("approve")))
        : h("p.muted", "Only a supervisor's token can answer.")));
}

export const approvals = (o) =>
  h("section.stack", { id: "approvals", "aria-label": "Waiting approvals" }, o.pending.map(approval), waitingElsewhere());
