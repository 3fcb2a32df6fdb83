// The page of supervision: runs, trust, and demonstrations. Only a supervisor's token gets any of it.
import { h, card, badge, busy, redraw, toast, counted, dayAndTime, inWords } from "./dom.js";
import { isSupervisor, get, post, call } from "./api.js";
import { load, loaded, every, reload } from "./load.js";
import { runRow, openRun, demoTag, opener, pollEvery } from "./agents-run.js";

const runsAtFirst = 30;
const mostRuns = 500; // that list_runs gives
const mostTrustEvents = 100; // that get_agent_trust gives
const tierTones = ["critical", "plain", "pending", "healthy"];

let runsWanted = runsAtFirst;
const openAgents = new Set();

// readRuns asks for one more than it shows, to know whether there are more.
async function readRuns() {
  const wanted = runsWanted, { runs } = await call("list_runs", { limit: Math.min(wanted + 1, mostRuns) });
  return { runs: runs.slice(0, wanted), more: runs.length > wanted || runs.length === mostRuns };
}

function showMoreRuns() {
  runsWanted = Math.min(runsWanted * 3, mostRuns);
  reload();
}

function runList({ runs, more }) {
  if (runs.length === 0) return h("p.empty", "No agent has had a run yet.");
  return [
    h("div", runs.map(runRow)),
    h("div.pager",
      h("span.muted", more ? `Only the latest ${runs.length} runs are shown.` : counted(runs.length, "run")),
      more && runs.length < mostRuns && h("button.small", { type: "button", "data-key": "more runs", onclick: showMoreRuns }, "Show more")),
  ];
}

const trustEvent = (e) => h("li", { key: e.id },
  h("b", { class: e.delta < 0 && "bad" }, `${e.delta > 0 ? "+" : ""}${e.delta} → ${e.score_after}`),
  h("span", e.reason, h("span.muted", ` ${dayAndTime(e.ts)}`)));

const trustHistory = (id) => loaded(load(`trust ${id}`, every(pollEvery), () => call("get_agent_trust", { agent_id: id })),
  ({ history }) => [
    h("ol.timeline", history.toReversed().map(trustEvent)),
    history.length === mostTrustEvents && h("p.pager.muted", `Only the latest ${mostTrustEvents} are shown.`),
  ]);

const agentRow = (a) => h("details.row.agent", { key: a.agent_id, ...opener(openAgents, a.agent_id) },
  h("summary", { "data-key": `agent ${a.agent_id}` },
    h("span.what", h("span.name", a.agent_id), demoTag(a)),
    badge(tierTones[a.tier], `${a.score} · ${a.tier_name}`),
    h("span.muted.when", a.explanation)),
  openAgents.has(a.agent_id) && trustHistory(a.agent_id));

const agentList = ({ agents }) => (agents.length > 0 ? agents.map(agentRow) : h("p.empty", "Every agent starts at 50."));

const script = (s) => h("div.row.line", { key: s.name },
  h("div", h("p.name", inWords(s.name)), h("p.muted", s.description)),
  h("button.small", {
    type: "button", "data-key": `script ${s.name}`, "aria-label": `Play ${inWords(s.name)}`,
    onclick: busy(async () => {
      openRun((await post("runs", { script: s.name })).run_id);
      reload();
    }),
  }, "Play"));

const resetDemonstrations = busy(async () => {
  await post("api/demo/reset");
  toast("The demonstrations' runs are forgotten, and their agent starts afresh.");
  reload();
});

let showingScripts = false;

function toggleScripts() {
  showingScripts = !showingScripts;
  redraw();
}

// The demonstrations stay folded until they are asked for, since they say nothing of this host.
function demonstrations() {
  const extras = h("div.controls",
    h("button.small", { type: "button", "data-key": "reset demonstrations", onclick: resetDemonstrations }, "Reset"),
    h("button.small", { type: "button", "data-key": "scripts", "aria-expanded": String(showingScripts), onclick: toggleScripts },
      showingScripts ? "Hide" : "Show"));
  return card({ id: "demonstrations", title: "Demonstrations", extras },
    showingScripts
      ? loaded(load("scripts", 0, () => get("scripts")), ({ scripts }) => scripts.map(script))
      : h("div.row.muted", "Scripted agents on which to try the controls. They touch no host and no audit log."));
}

export function agentsPage() {
  if (!isSupervisor()) return h("p.card.empty", "Only a supervisor's token can see the agents.");
  return h("div.pair.supervision", { id: "supervision" },
    h("div.stack", card({ id: "runs", title: "Runs" }, loaded(load("runs", every(pollEvery), readRuns), runList))),
    h("div.stack",
      card({ id: "agents", title: "Trust" }, loaded(load("agents", every(pollEvery), () => call("list_agents")), agentList)),
      demonstrations()));
}
