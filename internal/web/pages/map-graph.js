// The map as a graph: what is on it, what leads where, and which part is shown. Nothing here knows of the page.
import { titleOf } from "./words.js";

export const idOf = (subject) => `${subject.type}:${subject.name}`;
export const edgeKey = (from, to) => JSON.stringify([from, to]);
export const isTroubled = (node) => node.findings.length > 0;
export const isRootCause = (node) => node.findings.some((f) => !f.rootCause);
export const nameOf = (node) => (node.label === node.subject.name ? titleOf(node.subject) : node.label);

// usedBy tells whether requests for a site can take an edge. Without a site, any can.
export const usedBy = (site) => (edge) => !site || !edge.sites?.length || edge.sites.includes(site);

const collator = new Intl.Collator("en", { numeric: true });
const byName = (a, b) => collator.compare(a.project ?? "", b.project ?? "") ||
  collator.compare(a.label, b.label) || collator.compare(a.id, b.id);

// graphOf orders nodes and edges by name alone, so that no change of health or of the server's order moves anything.
export function graphOf(someNodes, someEdges) {
  const nodes = someNodes.toSorted(byName), byId = new Map(nodes.map((node) => [node.id, node]));
  const edges = someEdges.filter((e) => byId.has(e.from) && byId.has(e.to))
    .sort((a, b) => byName(byId.get(a.from), byId.get(b.from)) || byName(byId.get(a.to), byId.get(b.to)));
  const leaving = Map.groupBy(edges, (e) => e.from), arriving = Map.groupBy(edges, (e) => e.to);
  return {
    nodes,
    edges,
    node: (id) => byId.get(id),
    from: (id) => leaving.get(id) ?? [],
    to: (id) => arriving.get(id) ?? [],
    isLinked: (id) => leaving.has(id) || arriving.has(id),
  };
}

// withAllFindings adds a node for each finding about something that is not on the map, such as a full disk that has broken no site yet.
export function withAllFindings(nodes, findings) {
  const drawn = new Set(nodes.map((node) => node.id));
  const others = Map.groupBy(findings.filter((f) => !drawn.has(idOf(f.subject))), (f) => idOf(f.subject));
  return [...nodes, ...[...others].map(([id, own]) => (
    { id, subject: own[0].subject, label: own[0].subject.name, role: "other", health: own[0].severity.toUpperCase(), findings: own }))];
}

// chainOf gives the ids of a node, of all that it needs, and of all that needs it. Behind a proxy it keeps to the sites concerned.
export function chainOf(graph, start) {
  const site = start.role === "site" ? start.id : undefined;
  const needed = new Set([start.id]), needing = new Set([start.id]), proxies = [];
  for (const id of needed) {
    for (const edge of graph.from(id).filter(usedBy(site))) needed.add(edge.to);
  }
  for (const id of needing) {
    for (const edge of graph.to(id)) {
      if (edge.sites?.length) proxies.push(edge.from);
      for (const user of edge.sites?.length ? edge.sites : [edge.from]) needing.add(user);
    }
  }
  return [...needed, ...needing, ...proxies];
}

export const partOf = (graph, ids) => graphOf(graph.nodes.filter((node) => ids.has(node.id)), graph.edges);

// lightsOf says which nodes and edges lie on the way from a failing site to its root cause, and how bad that site's trouble is.
export function lightsOf(graph, paths) {
  const ways = paths.map(({ nodes }) => ({
    site: nodes[0],
    tone: graph.node(nodes[0])?.health === "CRITICAL" ? "critical" : "warning",
    parts: new Set([...nodes, ...nodes.slice(1).map((to, i) => edgeKey(nodes[i], to))]),
  })).sort((a, b) => a.tone.localeCompare(b.tone));
  // A part is a node's id or an edge's key. With a site, only that site's way counts.
  return (part, site) => ways.find((way) => (!site || way.site === site) && way.parts.has(part))?.tone;
}
