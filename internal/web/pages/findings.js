// A finding, with its evidence, what it has caused, and what can be done about it.
import { h, age, badge, dayAndTime, inWords } from "./dom.js";
import { session, isSupervisor, callOnHost } from "./api.js";
import { link } from "./route.js";
import { steadyButton } from "./steady.js";
import { tellOutcome } from "./outcome.js";
import { silenceButton } from "./silences.js";
import { named, titleOf } from "./words.js";

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const commandOf = (next) =>
  next.command ?? `guardian call ${next.tool}${next.arguments ? ` ${quoted(JSON.stringify(next.arguments))}` : ""}`;
const keyOf = (f) => `${f.kind} ${f.subject.type} ${f.subject.name}`;

const changeWords = { config: "was written", unit_file: "was written", release: "was switched", container: "was created" };

const changeBefore = (c) => h("p.muted",
  "Just before: ", h("code", c.path ?? c.of.name),
  ` ${changeWords[c.kind] ?? "was changed"}${c.to ? ` (${c.to})` : ""}, ${dayAndTime(c.time)}.`);

// evidenceOf is what shows a finding: its log line, its facts, and the change before it.
const evidenceOf = (f) => [
  f.log && h("pre.quoted", f.log),
  f.facts && h("ul.facts", f.facts.map((fact) => h("li", fact))),
  f.change && changeBefore(f.change),
];

// causeOf titles what an effect of a root is caused by, of which the effect has only the name.
function causeOf(e, root) {
  const cause = [root, ...root.effects].find((other) => other.subject.name === e.causedBy);
  return cause?.subject.type === "port" ? titleOf(cause.subject).replace(/^\w/, (first) => first.toLowerCase()) : e.causedBy;
}

const effect = (root) => (e) => h("li", { key: keyOf(e) },
  h("p", h("span.name", titleOf(e.subject)), h("span.muted", ` because of ${causeOf(e, root)}`)),
  h("p", e.summary),
  evidenceOf(e));

// explanation is a root cause and the chain of its effects.
export const explanation = (f) =>
  [h("p", f.summary), evidenceOf(f), f.effects && h("ol.effects", { "aria-label": "Effects" }, f.effects.map(effect(f)))];

const targetOf = ({ arguments: a = {} }) =>
  a.action ?? a.container ?? a.target ?? a.path ?? a.session ?? (a.units ?? a.containers)?.[0] ?? "";

function fixButton(fix, o) {
  const target = targetOf(fix), verb = fix.arguments?.action ? "run" : inWords(fix.tool.slice(fix.tool.indexOf("_") + 1));
  if (session.role === "viewer" || o.pending.some((w) => w.record.targets.includes(target))) return null;
  return steadyButton({
    style: "small.fix",
    key: `fix ${target} ${fix.tool} ${fix.needsApproval ? "asking" : "at once"}`,
    subject: fix,
    label: `${fix.needsApproval ? "Ask to" : "Fix:"} ${verb} ${target}`,
    work: async () => tellOutcome(await callOnHost(fix.tool, fix.arguments)),
  });
}

// findingCard shows a finding of the overview o. next takes the place of the line that names the next step.
export function findingCard(f, o, { next } = {}) {
  const incident = o.incidents.find((i) => i.state === "open" && i.subject.type === f.subject.type && i.subject.name === f.subject.name);
  return h(`article.card.finding.${f.severity}`, { key: keyOf(f) },
    h("div.head",
      h("h3", badge(f.severity), named(f), f.mutedUntil && h("span.tag", `silenced until ${dayAndTime(f.mutedUntil)}`)),
      f.since && h("span.muted", "for ", age(f.since))),
    explanation(f),
    h("div.foot",
      next ?? h("p.muted", "Next: ", h("code", commandOf(f.next))),
      h("div.controls",
        !next && h("a", { href: link("map", `${f.subject.type}:${f.subject.name}`) }, "On the map"),
        incident && h("a", { href: link("incidents", incident.id) }, "Incident"),
        isSupervisor() && !f.mutedUntil && silenceButton(f),
        f.fix && fixButton(f.fix, o))));
}
