// The present: the verdict, findings, approvals, tiles and services.
import { $, h, render, age, bytes, badge, inWords } from "./dom.js";
import { session, post, callOnHost } from "./api.js";
import { steadyButton } from "./steady.js";
import { tellOutcome } from "./outcome.js";

const marks = { HEALTHY: "✓", WARNING: "!", CRITICAL: "✕", UNKNOWN: "?" };
const titles = { HEALTHY: "Healthy", WARNING: "Needs attention", CRITICAL: "Something is down", UNKNOWN: "Unknown" };

export function showNow(o) {
  $("verdict").className = `verdict ${o.status.toLowerCase()}`;
  render($("verdict"), [o.status, o.summary, o.notChecked, o.findings.length], verdict);
  render($("findings"), [o.findings, o.pending.map((w) => w.record.targets)], ([all, asked]) => all.map((f) => finding(f, asked.flat())));
  render($("approvals"), o.pending, (all) => all.map(approval));
  render($("problems"), problems(o), (all) => all.map((text) => h("p.card.note.warning", text)));
  render($("tiles"), o.samples, tiles);
  render($("services"), [o.services, o.checks], services);
  $("service-count").textContent = `${o.services.filter((s) => s.since).length} running`;
}

function verdict([status, summary, notChecked, count]) {
  return [
    h("span.mark", { "aria-hidden": "true" }, marks[status]),
    h("div",
      h("h2", titles[status], h("span.unseen", ` (${status})`)),
      h("p", count ? `${count} open finding${count > 1 ? "s, worst first" : ""}.` : summary),
      notChecked.length > 0 && h("details",
        h("summary", { "data-key": "unchecked" }, `Not checked: ${notChecked.map((u) => u.what).join(", ")}`),
        h("ul", notChecked.map((u) => h("li", h("b", u.what), ": ", u.why))))),
  ];
}

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const nextStep = (next) => next.command ?? `guardian call ${next.tool}${next.arguments ? ` ${quoted(JSON.stringify(next.arguments))}` : ""}`;
const evidence = (f) => [f.facts && h("ul.facts", f.facts.map((fact) => h("li", fact))), f.log && h("pre", f.log)];

const targetOf = (a) => a.action ?? a.container ?? a.target ?? a.path ?? a.session ?? (a.units ?? a.containers)[0];

function finding(f, asked) {
  const target = f.fix && targetOf(f.fix.arguments);
  return h(`article.card.finding.${f.severity}`,
    h("div.head",
      h("h3", badge(f.severity), h("span.name", f.subject.name), h("span.kind", inWords(f.kind))),
      f.since && h("span.muted", "for ", age(f.since))),
    h("p", f.summary),
    evidence(f),
    f.effects && h("ul.effects", f.effects.map((e) => h("li", h("p", e.summary), evidence(e)))),
    h("div.foot",
      h("p.muted", "Next: ", h("code", nextStep(f.next))),
      f.fix && session.role !== "viewer" && !asked.includes(target) && fixButton(f.fix, target)));
}

const fixButton = (fix, target) => steadyButton({
  key: `fix ${target} ${fix.tool} ${fix.needsApproval ? "asking" : "at once"}`,
  subject: fix,
  label: `${fix.needsApproval ? "Ask to" : "Fix:"} ${fix.arguments.action ? "run" : fix.tool.split("_")[1]} ${target}`,
  work: async () => tellOutcome(await callOnHost(fix.tool, fix.arguments)),
});

function approval({ record, words }) {
  const button = (verb, style, label) => steadyButton({
    style, label, key: `${verb} ${record.id}`, subject: words,
    work: async () => tellOutcome(await post(`api/actions/${record.id}/${verb}`)),
  });
  return h("article.card.approval",
    h("div.head", h("h3", badge("pending", "approval needed"), h("span.kind", `asked by ${record.who}`)), h("span.muted", "expires in ", age(record.until))),
    record.reason && h("p.muted", record.reason),
    h("div.foot",
      h("pre", words),
      session.role === "supervisor"
        ? h("div.buttons", button("reject", "reject", "Reject"), button("approve", "primary.approve", "Approve"))
        : h("p.muted", "Only a supervisor's token can answer.")));
}

function problems(o) {
  const failing = o.deliveries.filter((d) => d.error || d.dropped).map((d) =>
    [`The alert endpoint “${d.name}”`, d.error ? `is failing: ${d.error}.` : "works now.", d.waiting && `Waiting to be sent: ${d.waiting}.`, d.dropped && `Given up: ${d.dropped}.`]
      .filter(Boolean).join(" "));
  return [...o.problems, ...failing];
}

function tiles(samples) {
  const of = (metric) => samples.filter((s) => s.metric === metric).sort((a, b) => b.value - a.value)[0];
  const percent = (n) => [n.toFixed(0), "%"];
  const tile = (title, sample, format, full) => {
    const [figure, unit] = sample ? format(sample.value) : ["–", "not known"];
    return h("div.card.tile",
      h("h3", title, sample?.subject && h("span.name", sample.subject)),
      h("p.figure", figure, h("small", unit)),
      full && h("div.meter", h("div", { style: { width: `${Math.min(100, ((sample?.value ?? 0) * 100) / full)}%` } })));
  };
  return [
    tile("CPU", of("cpuPercent"), percent, 100),
    tile("Memory", of("memoryUsedPercent"), percent, 100),
    tile("Load", of("loadPerCpu"), (n) => [n.toFixed(2), "per CPU"], 2),
    tile("Fullest disk", of("diskUsedPercent"), percent, 100),
    of("cacheBytes") && tile("Cache", of("cacheBytes"), (n) => bytes(n).split(" ")),
  ];
}

function services([all, checks]) {
  if (all.length + checks.length === 0) return h("p.empty", "No service or container could be read.");
  const row = (health, name, tag, ...cells) => h("tr",
    h("th", { scope: "row" }, h(`span.dot.${health.toLowerCase()}`, { role: "img", "aria-label": inWords(health) }), name, tag && h("span.tag", tag)), cells);
  return h("table",
    h("thead", h("tr", h("th", "Name"), h("th", "State"), h("th.number.wide", "Up"), h("th.number", "Memory"))),
    h("tbody",
      checks.map((c) => row(c.status === "DEGRADED" ? "CRITICAL" : c.status, c.name, "check", h("td", { colspan: 3 }, c.detail))),
      all.map((s) => row(s.health, s.name.replace(/\.service$/, ""), s.type === "container" && s.type,
        h(`td${s.health === "CRITICAL" ? ".bad" : ""}`, s.state), h("td.number.wide", s.since && age(s.since)), h("td.number", s.memoryBytes != null && bytes(s.memoryBytes))))));
}
