// Draws a layout. Nodes are links, so the keyboard and a screen reader get them as they get any other. Lines are SVG behind them.
import { h, dot, inWords } from "./dom.js";
import { link } from "./route.js";
import { edgeKey, isRootCause, isTroubled, nameOf } from "./map-graph.js";

export const shortName = (node) => nameOf(node).replace(/\.service$/, "");

// stateOf says in a word or two what the colour of a node says.
export function stateOf(node) {
  if (!isTroubled(node)) return node.state ?? "not known";
  return node.state && node.state !== "running" ? node.state : inWords(node.findings[0].kind);
}

// nodeLink is a node. lit is the tone of the path that it lies on, if there is one.
export function nodeLink(node, { key = node.id, style, lit, selected, folded }) {
  const cause = isRootCause(node), state = stateOf(node);
  const detail = isTroubled(node) ? state : [node.engine, state].filter(Boolean).join(" · ");
  const label = [nameOf(node), node.role !== "other" && node.role, state, cause && "root cause", lit && !cause && "on the path of a failing site"];
  return h(`a.node.${node.health.toLowerCase()}`, {
    key, style, href: link("map", node.id), "data-node": node.id, title: `${nameOf(node)}: ${state}`,
    class: [lit && `lit lit-${lit}`, isTroubled(node) && "troubled", cause && "cause"].filter(Boolean).join(" "),
    "aria-label": label.filter(Boolean).join(", "), "aria-current": node.id === selected ? "true" : null,
  }, h("span.node-text",
    dot(node.health),
    h("span.node-name", shortName(node)),
    h("span.node-state", cause ? `root cause · ${state}` : detail, folded && " · as above")));
}

function line({ key, edge, site, d }, { light, selected }) {
  const lit = light(edgeKey(edge.from, edge.to), site), near = [edge.from, edge.to, site].includes(selected ?? null);
  const classes = [lit && `lit lit-${lit}`, near && "near", edge.broken && "broken", edge.gone && "gone"];
  const words = [edge.address, edge.broken && "nothing answers there", edge.gone && "no longer seen"].filter(Boolean).join(": ");
  return {
    layer: lit ? 2 : Number(near),
    path: h("path.edge", { key, d, class: classes.filter(Boolean).join(" "), "data-from": edge.from, "data-to": edge.to }, words && h("title", words)),
  };
}

export function drawing({ width, height, headings, boxes, lines }, looks) {
  const paths = lines.map((one) => line(one, looks)).sort((a, b) => a.layer - b.layer).map(({ path }) => path);
  const box = ({ key, node, site, folded, x, y, ...size }) => nodeLink(node, {
    key, folded, selected: looks.selected, lit: looks.light(node.id, site),
    style: { left: `${x}px`, top: `${y}px`, width: `${size.width}px`, height: `${size.height}px` },
  });
  return h("div.drawing", { style: { width: `${width}px`, height: `${height}px` } },
    h("svg", { width, height, "aria-hidden": "true" }, paths),
    headings.map(({ x, text }) => h("span.tier", { style: { left: `${x}px` }, "aria-hidden": "true" }, text)),
    boxes.map(box));
}
