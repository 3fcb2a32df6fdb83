// The layout for a phone: each site with what it needs indented under it. What several sites share is repeated under each.
import { usedBy } from "./map-graph.js";

const rowHeight = 36, pitch = 42, treeGap = 10; // in pixels
const indent = 20, deepestIndent = 6;
const mostRepeated = 4; // a node that needs more than so many things lists them only once

// asTree gives {width, height, headings, boxes, lines}, as inColumns does.
export function asTree(graph, width) {
  const boxes = [], lines = [], drawn = new Set();
  let y = 0;

  function draw(node, depth, tree) {
    const x = Math.min(depth, deepestIndent) * indent;
    const needs = graph.from(node.id).filter(usedBy(tree.site));
    const folded = drawn.has(node.id) && needs.filter((e) => !e.sites).length > mostRepeated;
    const box = { key: `${tree.root} ${node.id}`, node, site: tree.site, x, y, width: width - x, height: rowHeight, folded };
    boxes.push(box);
    drawn.add(node.id);
    tree.boxes.set(node.id, box);
    y += pitch;
    for (const edge of needs.filter((e) => !folded || e.sites)) {
      const known = tree.boxes.get(edge.to);
      const child = known ? repeat(known, box) : draw(graph.node(edge.to), depth + 1, tree);
      const d = `M${x + indent / 2} ${box.y + rowHeight}V${child.y + rowHeight / 2 - 6}q0 6 6 6H${child.x}`;
      lines.push({ key: `${box.key} ${edge.to}`, edge, site: tree.site, d });
    }
    return box;
  }

  // repeat shows a node that its tree already has, without what it needs. That also ends a cycle.
  function repeat(known, parent) {
    const x = Math.min(parent.x + indent, deepestIndent * indent);
    const box = { ...known, key: `${parent.key} ${known.node.id}`, x, y, width: width - x, folded: graph.from(known.node.id).length > 0 };
    boxes.push(box);
    y += pitch;
    return box;
  }

  const linked = graph.nodes.filter((node) => node.role !== "site" && graph.isLinked(node.id));
  const sites = graph.nodes.filter((node) => node.role === "site");
  for (const root of [...sites, ...linked.filter((node) => graph.to(node.id).length === 0), ...linked]) {
    if (drawn.has(root.id)) continue;
    draw(root, 0, { root: root.id, site: root.role === "site" ? root.id : undefined, boxes: new Map() });
    y += treeGap;
  }
  return { width, height: Math.max(0, y - treeGap), headings: [], boxes, lines };
}
