// Draws a layout. Nodes are links, so the keyboard and a screen reader get them as they get any other. Lines are SVG behind them.
import { h, dot, inWords } from "./dom.js";
import { link } from "./route.js";
import { edgeKey, isTroubled, nameOf } from "./map-graph.js";

export const shortName = (node) => nameOf(node).replace(/\.service$/, "");

// stateOf says in a word or two what the colour of a node says.
export function stateOf(node) {
  if (!isTroubled(node)) return node.state ?? "not known";
  return node.state && node.state !== "running" ? node.state : inWords(node.findings[0].kind);
}

// In a narrow box a container's name loses its project's part first, since the rest is what tells it from its neighbours.
function nameIn(node) {
  const name = shortName(node), cut = node.project && name.startsWith(node.project) ? node.project.length : name.length;
  return h("span.node-name", h("span", name.slice(0, cut)), cut < name.length && h("span.tail", name.slice(cut)));
}

// nodeLink is a node. lit is the tone of the path that it lies on, if there is one.
export function nodeLink(node, { key = node.id, style, lit, selected, folded, isBar }) {
  const cause = node.findings.some((f) => f.effects?.length > 0), state = stateOf(node);
  const detail = isTroubled(node) ? state : [!shortName(node).includes(node.engine) && node.engine, state].filter(Boolean).join(" · ");
  const part = cause ? "root cause" : lit && "on the path of a failing site";
  const label = [nameOf(node), node.role !== "other" && node.role, state, part];
  return h(`a.node.${node.health.toLowerCase()}`, {
    key, style, href: link("map", node.id), "data-node": node.id, title: `${nameOf(node)}: ${state}`,
    class: [lit && `lit lit-${lit}`, isTroubled(node) && "troubled", cause && "cause", isBar && "spanning"].filter(Boolean).join(" "),
    "aria-label": label.filter(Boolean).join(", "), "aria-current": node.id === selected ? "true" : null,
  }, h("span.node-text",
    dot(node.health),
    nameIn(node),
    h("span.node-state", cause ? `root cause · ${state}` : detail, folded && " · as above")));
}

function line({ key, edge, site, d }, { light, selected }) {
  const lit = light(edgeKey(edge.from, edge.to), site), near = [edge.from, edge.to, site].includes(selected ?? null);
  const classes = [lit && `lit lit-${lit}`, near && "near", edge.broken && "broken", edge.gone && "gone"];
  const words = [edge.address, edge.broken && "nothing answers there", edge.gone && "no longer seen"].filter(Boolean).join(": ");
  return {
    layer: lit ? 2 : Number(near),
    path: h("path.edge", { key, d, class: classes.filter(Boolean).join(" "), "data-from": edge.from, "data-to": edge.to },
      words && h("title", words)),
  };
}

export function drawing({ width, height, headings, boxes, lines }, looks) {
  const paths = lines.map((one) => line(one, looks)).sort((a, b) => a.layer - b.layer).map(({ path }) => path);
  const box = ({ key, node, site, folded, isBar, x, y, ...size }) => nodeLink(node, {
    key, folded, isBar, selected: looks.selected, lit: looks.light(node.id, site),
    style: { left: `${x}px`, top: `${y}px`, width: `${size.width}px`, height: `${size.height}px` },
  });
  return h("div.drawing", { style: { width: `${width}px`, height: `${height}px` } },
    h("svg", { width, height, "aria-hidden": "true" }, paths),
    headings.map(({ x, text }) => h("span.tier", { style: { left: `${x}px` }, "aria-hidden": "true" }, text)),
    boxes.map(box));
}
