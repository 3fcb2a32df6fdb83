// The panel of one node: its findings, log, config and chart.
import { h, badge, dot } from "./dom.js";
import { link } from "./route.js";
import { findingCard } from "./findings.js";
import { historyChart } from "./charts.js";
import { facts, titleOf } from "./words.js";
import { idOf, nameOf, usedBy } from "./map-graph.js";
import { stateOf } from "./map-drawing.js";
import { nextStep, fileReader } from "./map-reading.js";

const close = () => location.assign(link("map"));

function finding(f, o) {
  const cause = f.rootCause && h("p.caused",
    "The root cause is ", h("a", { href: link("map", idOf(f.rootCause)) }, titleOf(f.rootCause)), ".");
  const key = `${f.kind} ${idOf(f.subject)}`;
  return h("div.stack", { key }, cause, findingCard(f, o, { next: nextStep(key, f.next) }));
}

// neighbours lists the other ends of some edges.
function neighbours(graph, edges, end) {
  const item = (edge) => {
    const other = graph.node(edge[end]);
    return h("li", { key: other.id },
      dot(other.health), " ", h("a", { href: link("map", other.id) }, nameOf(other)),
      end === "to" && edge.address && edge.address !== other.label && h("span.muted", ` ${edge.address}`),
      edge.broken && h("span.bad", " nothing answers"));
  };
  const present = edges.filter((edge) => !edge.gone);
  return present.length > 0 && h("ul", present.map(item));
}

function noFinding(node) {
  if (node.health === "HEALTHY") return "It has no finding.";
  return node.state === "stopped" ? "It is stopped, and has no finding." : "It has no finding, but nothing shows that it works.";
}

function findingsTab(node, graph, o) {
  const site = node.role === "site" && o.sites?.find((s) => s.name === node.subject.name);
  const routes = site ? graph.edges.filter((e) => e.from !== node.id && e.sites && usedBy(node.id)(e)) : [];
  return [
    node.findings.length > 0 ? node.findings.map((f) => finding(f, o)) : h("p.muted", site?.detail || noFinding(node)),
    facts([
      ["Engine", node.engine],
      ["Project", node.project],
      ["Listens on", node.listens?.join(", ")],
      ["Needs", neighbours(graph, [...graph.from(node.id), ...routes], "to")],
      ["Needed by", neighbours(graph, graph.to(node.id), "from")],
    ]),
  ];
}

// Each tab is offered if the node has what it shows.
const tabs = [
  { name: "findings", title: "Findings", view: findingsTab },
  { name: "log", title: "Log", view: (node) => fileReader(node, "log") },
  { name: "config", title: "Config", view: (node) => fileReader(node, "config") },
  { name: "chart", title: "Chart", view: (node) => historyChart(node.chart.arguments) },
];

function opened(node, { graph, tab, o }) {
  const offered = tabs.filter(({ name }) => node[name]), shown = offered.find(({ name }) => name === tab) ?? offered[0];
  const button = ({ name, title }) => h("button", {
    type: "button", "data-key": `tab ${name}`, "aria-pressed": String(name === shown.name),
    onclick: () => location.replace(link("map", node.id, name)),
  }, title);
  return [
    offered.length > 1 && h("div.segments", { role: "group", "aria-label": "What to show of it" }, offered.map(button)),
    h("div.stack", { key: `${node.id} ${shown.name}` }, shown.view(node, graph, o)),
  ];
}

// nodePanel shows the node with an id. One that the reader has not chosen cannot be closed, and a narrow screen does not show it.
export function nodePanel(shown) {
  const { graph, id, isChosen } = shown, node = graph.node(id);
  const none = isChosen ? "This is not on the map. It may have gone since." : "Choose a node to see its findings, log, config and chart.";
  const onkeydown = ({ key, target }) => key === "Escape" && isChosen && !target.value && close();
  return h("section.card.node-panel", { id: "node", tabindex: -1, "aria-label": node ? nameOf(node) : "Node", onkeydown },
    id && h("div.head",
      h("h2.what", node ? [nameOf(node), badge(node.health === "UNKNOWN" ? "plain" : node.health, stateOf(node))] : id),
      isChosen && h("button.quiet.small", { type: "button", "data-key": "close node", onclick: close }, "Close")),
    node ? h("div.node-body", opened(node, shown)) : h("p.empty", none));
}
