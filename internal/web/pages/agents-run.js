// One run: how it stands, and its steps.
import { h, badge, age, redraw, counted, dayAndTime, dayAndSecond } from "./dom.js";
import { call } from "./api.js";
import { load, loaded, every } from "./load.js";
import { link } from "./route.js";
import { pagedList } from "./lists.js";
import { statusTones } from "./outcome.js";
import { controls, waitingCall, readRun } from "./agents-controls.js";

export const pollEvery = 1500; // in milliseconds
const stepsOnPage = 20;
const mostInterventions = 50; // that a run keeps

// The tones of runs' and steps' statuses. Any other is plain.
const tones = {
  running: "healthy", starting: "healthy", ok: "healthy",
  waiting_approval: "pending",
  paused: "warning", quarantined: "warning", withheld: "warning", denied: "warning", rejected: "warning",
  tripped: "critical", killed: "critical", error: "critical",
};

const openRuns = new Set();
const waitingRuns = new Set();
const stepLists = new Map(); // by run, for those that are open

export const openRun = (id) => openRuns.add(id);
export const demoTag = (of) => of.demo && h("span.tag", "demonstration");

// opener has the attributes of a row that is open while its key is in a set.
export const opener = (opened, key) => ({
  open: opened.has(key),
  ontoggle({ target }) {
    if (target.open) opened.add(key);
    else opened.delete(key);
    redraw();
  },
});

function isSelectingSteps(id) {
  const selection = getSelection();
  return !selection.isCollapsed && Boolean(document.getElementById(`steps-${id}`)?.contains(selection.anchorNode));
}

// stepList keeps its page as it is while text in it is selected. New steps would push that text off the page.
function stepList(id) {
  let shown;
  async function read({ search, cursor, limit }) {
    const query = JSON.stringify([search, cursor]);
    const { steps, more, total_steps } = await call("get_run", { run_id: id, steps: limit, before: cursor, search: search || undefined });
    if (shown?.query === query && isSelectingSteps(id)) return shown;
    shown = { query, items: steps.toReversed(), next: more ? steps[0].step_no : undefined, total: search ? undefined : total_steps };
    return shown;
  }
  return pagedList({ key: `steps ${id}`, limit: stepsOnPage, read, none: "It has made no call yet." });
}

// A step that asked for an action shows how that stands now. Its result is left out, since that is how it stood then.
function step(s) {
  const answer = s.action_status === "REJECTED" || s.status === "rejected" ? "Rejected" : "Approved";
  return h("div.step", { key: s.step_no },
    h("div.line",
      h("code", h("span.muted", `${s.step_no}. `), h("b", s.tool), ` ${JSON.stringify(s.args)}`),
      s.action_status ? badge(statusTones[s.action_status] ?? "plain", s.action_status) : badge(tones[s.status] ?? "plain", s.status)),
    s.overridden && h("p.override", badge("warning", "override"),
      ` Chosen by ${s.overridden_by ?? "a supervisor"}, in place of the agent's ${s.in_place_of ?? "call"}.`),
    h("p.muted", dayAndSecond(s.ts),
      s.approver && ` · ${answer} by ${s.approver}`,
      s.action_status && [" · ", h("a", { href: link("actions", s.action) }, "The action")],
      s.result && !s.action_status && ` · ${s.result}`));
}

function steps(r, version) {
  if (!stepLists.has(r.run_id)) stepLists.set(r.run_id, stepList(r.run_id));
  const list = stepLists.get(r.run_id);
  return h("div.steps", { id: `steps-${r.run_id}`, key: "steps", class: !r.ended && "growing" },
    h("div.head", h("h3", "Steps, newest first"), list.search("Search the steps")),
    list.rows(version, step));
}

const intervention = (i) => h("li", `${dayAndTime(i.ts)} · ${i.who} ${i.what}`);

// The controls come first, so that nothing which a busy run adds can move them.
function inside(r) {
  const version = every(pollEvery);
  return loaded(load(`run ${r.run_id}`, version, () => readRun(r.run_id)), (run) => h("div.inside",
    !run.ended && controls(run),
    run.reason && h("p", run.reason),
    !run.ended && run.pending && waitingCall(run),
    steps(run, version),
    run.interventions.length > 0 && h("ul.interventions.muted", run.interventions.map(intervention)),
    run.interventions.length === mostInterventions && h("p.muted", `Only the latest ${mostInterventions} of these are kept.`),
    Object.keys(run.memory).length > 0 && h("p.muted.memory", "Memory ", h("code", JSON.stringify(run.memory))),
    h("p.muted", "Run ", h("code", run.run_id))));
}

// openIfNewlyWaiting opens a run when it starts to wait for a person, who may still close it.
function openIfNewlyWaiting({ run_id, status }) {
  if (status !== "waiting_approval") waitingRuns.delete(run_id);
  else if (!waitingRuns.has(run_id)) {
    waitingRuns.add(run_id);
    openRun(run_id);
  }
}

export function runRow(r) {
  openIfNewlyWaiting(r);
  const open = openRuns.has(r.run_id);
  if (!open) stepLists.delete(r.run_id);
  return h("details.row.run", { key: r.run_id, ...opener(openRuns, r.run_id) },
    h("summary", { "data-key": r.run_id },
      h("span.what", h("span.name", r.agent_id), h("span.kind", r.agent), demoTag(r), !r.enforced && h("span.tag", "observed")),
      badge(tones[r.status] ?? "plain", r.status),
      h("span.muted.when", r.ended ? dayAndTime(r.created) : ["for ", age(r.created)],
        ` · ${counted(r.total_steps, "step")} · ${r.total_tokens.toLocaleString()} tokens · $${r.total_cost.toFixed(4)}`)),
    open && inside(r));
}
