// What a supervisor can do to a run.
import { h, busy, toast } from "./dom.js";
import { call } from "./api.js";
import { reload } from "./load.js";
import { openDialog } from "./dialog.js";
import { askToReject } from "./approvals.js";
import { steadyButton } from "./steady.js";
import { tellOutcome } from "./outcome.js";

const resumeLabels = { paused: "Resume", tripped: "Close the breaker", quarantined: "Lift the quarantine" };

export const readRun = async (id) => (await call("get_run", { run_id: id, steps: 0 })).run;

// send calls a tool on a run, and tells what came of it. An approved action can still be refused, or fail.
async function send(run, label, tool, args) {
  try {
    const { action, warning } = await call(tool, { ...args, run_id: run.run_id });
    if (action) tellOutcome(action);
    else toast(warning ?? `${label}: done.`, warning);
  } finally {
    reload();
  }
}

function parseObject(text, what) {
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`${what} must be JSON: ${error.message}`);
  }
  if (value?.constructor !== Object) throw new Error(`${what} must be a JSON object, in braces.`);
  return value;
}

const askToOverride = (run) => openDialog({
  title: "Replace its next call",
  fields: [{
    name: "text", label: "The call, as JSON", rows: 8,
    value: JSON.stringify({ tool: run.pending?.tool ?? "", args: run.pending?.args ?? {} }, null, 2),
  }],
  submit: "Override",
  work: ({ text }) => send(run, "Override", "override_tool_call", parseObject(text, "The call")),
});

// askForMemory starts from the memory as it now is. It sends only what has changed, since the agent is told all that is sent.
async function askForMemory(run) {
  const { memory } = await readRun(run.run_id);
  const hasNote = typeof memory.note === "string";
  const others = Object.fromEntries(Object.entries(memory).filter(([key]) => key !== "note" || !hasNote));
  openDialog({
    title: "Write to its memory",
    text: "The agent is told with its next result. A key can be changed, and cannot be removed.",
    fields: [
      { name: "note", label: "Note", rows: 3, value: hasNote ? memory.note : "" },
      { name: "keys", label: "Other keys, as JSON", rows: 4, value: JSON.stringify(others, null, 2) },
    ],
    submit: "Write",
    work({ note, keys }) {
      const written = { ...parseObject(keys.trim() || "{}", "The other keys"), ...((note || hasNote) && { note }) };
      const changes = Object.entries(written).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(memory[key]));
      if (changes.length === 0) throw new Error("No key has a new value.");
      return send(run, "Memory", "edit_run_memory", { memory: Object.fromEntries(changes) });
    },
  });
}

const askToKill = (run) => openDialog({
  title: `Kill this run of ${run.agent_id}?`,
  text: "All its further calls are refused, and the agent loses trust. This cannot be undone. A pause can.",
  submit: "Kill the run",
  steady: true,
  work: () => send(run, "Kill", "kill_run"),
});

// The key names what is answered or lifted, so that the focus never passes from one such thing to the next.
const steady = (run, { label, tool, about, style = "", work }) => steadyButton({
  label, work, style: `small.${style}`, key: `${tool} ${run.run_id} ${about}`, subject: [run.pending, run.reason],
});

export function controls(run) {
  const plain = (label, tool, work, style) => h("button.small", {
    type: "button", class: style, "data-key": `${tool} ${run.run_id}`, onclick: busy(work),
  }, label);
  const resume = resumeLabels[run.status];
  return h("div.controls",
    run.status !== "paused" && plain("Pause", "pause_run", () => send(run, "Pause", "pause_run")),
    resume && steady(run, { label: resume, tool: "resume_run", about: run.status, work: () => send(run, resume, "resume_run") }),
    plain("Override…", "override_tool_call", () => askToOverride(run)),
    plain("Memory…", "edit_run_memory", () => askForMemory(run)),
    plain("Kill…", "kill_run", () => askToKill(run), "bad"));
}

// waitingCall is the oldest call of a run that waits for a person. An answer names it, so it cannot reach a later one.
export function waitingCall(run) {
  const { id, who, why, tool, args, words } = run.pending;
  const asked = `${tool} ${JSON.stringify(args, null, 1)}`;
  const approve = () => send(run, "Approve", "approve_action", { id });
  const reject = () => askToReject(words ?? asked, (reason) => send(run, "Reject", "reject_action", { id, reason }));
  return h("div.waiting-call",
    h("p.muted", `Asked by ${who}. ${why}`),
    h("pre", asked),
    words && h("pre", words),
    h("div.controls",
      steady(run, { label: "Approve", tool: "approve_action", about: id, style: "primary", work: approve }),
      steady(run, { label: "Reject…", tool: "reject_action", about: id, work: reject })));
}
