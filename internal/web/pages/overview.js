// The overview: the verdict and its cause, the sites, what has happened, and the host's figures.
import { h, card, dot, age, bytes } from "./dom.js";
import { verdict } from "./verdict.js";
import { approvals } from "./approvals.js";
import { findingCard } from "./findings.js";
import { troubleElsewhere } from "./fleet.js";
import { sitesCard } from "./sites.js";
import { visitCard } from "./visit.js";
import { alertsCard } from "./alerts.js";
import { historyCard } from "./charts.js";
import { logsCard } from "./logs.js";

export const overviewPage = (o) => [
  hostVerdict(o),
  approvals(o),
  h("section.stack", { id: "findings", "aria-label": "Open findings" }, o.findings.map((f) => findingCard(f, o))),
  sitesCard(o),
  h("div.pair.wide-first", visitCard(o), alertsCard(o)),
  h("section.tiles", { id: "tiles", "aria-label": "Live figures" }, tiles(o.samples)),
  historyCard(),
  h("div.pair", servicesCard(o), logsCard()),
];

function titleOf(o) {
  if (o.unreachable) return `${o.host} cannot be reached`;
  if (o.status === "HEALTHY" && o.overall !== "HEALTHY") return `${o.host} works, but the watch needs attention`;
  return {
    HEALTHY: `${o.host} is healthy`,
    WARNING: `${o.host} needs attention`,
    CRITICAL: `Something is down on ${o.host}`,
    UNKNOWN: `The state of ${o.host} is unknown`,
  }[o.status];
}

function hostVerdict(o) {
  const problems = [...o.cautions.map((c) => c.text), ...o.problems];
  const down = o.sites.filter((site) => site.state === "down").map((site) => site.name);
  return verdict(o.overall, titleOf(o),
    h("p", o.summary),
    down.length > 0 && h("p", h("b", "Down: "), down.join(", ")),
    problems.length > 0 && h("ul.problems", { id: "problems" }, problems.map((text) => h("li", text))),
    troubleElsewhere(),
    o.notChecked.length > 0 && h("details",
      h("summary", `Not checked: ${o.notChecked.map((u) => u.what).join(", ")}`),
      h("ul", o.notChecked.map((u) => h("li", h("b", u.what), ": ", u.why)))));
}

function tiles(samples) {
  const highest = (metric) => samples.filter((s) => s.metric === metric).sort((a, b) => b.value - a.value)[0];
  const percent = (n) => [n.toFixed(0), "%"];
  const tile = (title, sample, format, full) => {
    const [figure, unit] = sample ? format(sample.value) : ["–", "not known"];
    return h("div.card.tile",
      h("h3", title, sample?.subject && h("span.name", sample.subject)),
      h("p.figure", figure, h("small", unit)),
      full && h("div.meter", h("div", { style: { width: `${Math.min(100, ((sample?.value ?? 0) * 100) / full)}%` } })));
  };
  return [
    tile("CPU", highest("cpuPercent"), percent, 100),
    tile("Memory", highest("memoryUsedPercent"), percent, 100),
    tile("Load", highest("loadPerCpu"), (n) => [n.toFixed(2), "per CPU"], 2),
    tile("Fullest disk", highest("diskUsedPercent"), percent, 100),
    highest("cacheBytes") && tile("Cache", highest("cacheBytes"), (n) => bytes(n).split(" ")),
  ];
}

const row = (key, health, name, tag, ...cells) =>
  h("tr", { key }, h("th", { scope: "row" }, dot(health), name, tag && h("span.tag", tag)), ...cells);

const checkRow = (c) =>
  row(`check ${c.name}`, c.status === "DEGRADED" ? "CRITICAL" : c.status, c.name, "check", h("td", { colspan: 3 }, c.detail));

const serviceRow = (s) => row(`${s.type} ${s.name}`, s.health, s.name.replace(/\.service$/, ""), s.type === "container" && s.type,
  h("td", { class: s.health === "CRITICAL" && "bad" }, s.state),
  h("td.number.wide", s.since && age(s.since)),
  h("td.number", s.memoryBytes != null && bytes(s.memoryBytes)));

function servicesCard({ services, checks }) {
  const table = h("table",
    h("thead", h("tr", h("th", "Name"), h("th", "State"), h("th.number.wide", "Up"), h("th.number", "Memory"))),
    h("tbody", checks.map(checkRow), services.map(serviceRow)));
  const extras = h("span.muted", `${services.filter((s) => s.since).length} running`);
  return card({ id: "services", title: "Services and containers", extras },
    services.length + checks.length === 0
      ? h("p.empty", "No service or container could be read.")
      : h("div.scroll", { tabindex: 0, role: "group", "aria-label": "Services and containers" }, table));
}
