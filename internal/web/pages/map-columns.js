// The layout for a wide screen: sites on the left, and what they need to their right. Each site has rows of its own, and a proxy
// is a bar beside all of its sites, so most lines are short and level however many there are.
import { edgeKey, usedBy } from "./map-graph.js";

const tiers = { site: 0, proxy: 1, app: 2, deepestApp: 3, last: 4 };
const gap = { least: 30, most: 72 }; // between columns, in pixels
const boxWidth = { least: 116, most: 200 };
const headingHeight = 28;
const roleHeadings = { site: "Sites", proxy: "Proxies", app: "Apps", database: "Databases", other: "Other" };

const servesSites = (graph, id) => graph.to(id).some((e) => e.kind === "serves");

function tierOf(graph, node) {
  if (node.role === "site") return tiers.site;
  if (servesSites(graph, node.id)) return tiers.proxy;
  if (node.role === "database") return tiers.last;
  const users = graph.to(node.id).filter((e) => graph.node(e.from).role !== "site" && !servesSites(graph, e.from));
  if (users.length === 0) return tiers.app;
  const isEnd = graph.from(node.id).length === 0;
  if (isEnd) return tiers.last;
  return users.length === graph.to(node.id).length ? tiers.deepestApp : tiers.app;
}

// rowsOf gives each node {row, rows}. A node shares a row with the first thing that it needs, if that lies to its right.
function rowsOf(graph, nodes, tier) {
  const placed = new Map();
  let free = 0;

  function place(id, site) {
    const cell = { row: free, rows: 1 };
    placed.set(id, cell);
    const needs = graph.from(id).filter(usedBy(site)).map((e) => e.to);
    for (const need of needs) if (!placed.has(need) && tier(need) > tier(id) && tier(need) > tiers.proxy) place(need, site);
    free = Math.max(free, cell.row + 1);
  }

  // A worker that no site leads to stands next to the app whose database it shares.
  function placeCompanions() {
    for (const { id } of nodes) {
      const isCompanion = tier(id) >= tiers.app && graph.from(id).some((e) => placed.has(e.to)) && graph.to(id).length === 0;
      if (isCompanion && !placed.has(id)) place(id);
    }
  }

  function placeBehind(proxy, site) {
    for (const { to } of graph.from(proxy).filter(usedBy(site))) if (!placed.has(to) && tier(to) > tiers.proxy) place(to, site);
  }

  for (const { id: proxy } of nodes.filter((node) => tier(node.id) === tiers.proxy)) {
    const top = free;
    for (const { from: site } of graph.to(proxy).filter((e) => e.kind === "serves" && !placed.has(e.from))) {
      const row = free;
      placed.set(site, { row, rows: 1 });
      placeBehind(proxy, site);
      free = Math.max(free, row + 1);
      placeCompanions();
    }
    free = Math.max(free, top + 1);
    placed.set(proxy, { row: top, rows: free - top });
  }
  for (const { id } of nodes.toSorted((a, b) => tier(a.id) - tier(b.id))) {
    if (placed.has(id)) continue;
    place(id);
    placeCompanions();
  }
  return placed;
}

// arrange gives {tiers, cells}: the tiers that have a column, and each node's {tier, row, rows}. A node that had a cell before keeps it,
// and a new one takes the first free cell from its neighbour's row down. Only a new column makes all start afresh.
export function arrange(graph, before) {
  const nodes = graph.nodes.filter((node) => node.role === "site" || graph.isLinked(node.id) || before?.cells.has(node.id));
  const tierById = new Map(nodes.map((node) => [node.id, before?.cells.get(node.id)?.tier ?? tierOf(graph, node)]));
  const used = [...new Set(tierById.values())].sort();
  if (!before || used.some((tier) => !before.tiers.includes(tier))) {
    const rows = rowsOf(graph, nodes, (id) => tierById.get(id));
    return { tiers: used, cells: new Map(nodes.map(({ id }) => [id, { tier: tierById.get(id), ...rows.get(id) }])) };
  }
  const cells = new Map(nodes.filter(({ id }) => before.cells.has(id)).map(({ id }) => [id, before.cells.get(id)]));
  for (const { id } of nodes.filter((node) => !cells.has(node.id))) {
    const neighbours = [...graph.to(id).flatMap((e) => e.sites ?? e.from), ...graph.from(id).map((e) => e.to)];
    const cell = { tier: tierById.get(id), row: neighbours.map((other) => cells.get(other)?.row).find((row) => row >= 0) ?? 0, rows: 1 };
    while ([...cells.values()].some((c) => c.tier === cell.tier && c.row <= cell.row && cell.row < c.row + c.rows)) cell.row++;
    cells.set(id, cell);
  }
  return { tiers: before.tiers, cells };
}

const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

// curve leads from one box to another. It meets a tall box at the height of its site, or else of the other box.
function curve(from, to, site, rowHeight) {
  const middle = (box) => box.y + rowHeight / 2;
  const level = (box, y) => clamp(y, middle(box), box.y + box.height - rowHeight / 2);
  const y1 = level(from, middle(site ?? to)), y2 = level(to, y1);
  const right = (box) => box.x + box.width;
  if (from.x === to.x) return `M${right(from)} ${y1}c22 0 22 ${y2 - y1} 0 ${y2 - y1}`;
  const [x1, x2] = from.x < to.x ? [right(from), to.x] : [from.x, right(to)];
  const bend = clamp(x2 - x1, -gap.most, gap.most); // a line that skips a column bends first, and then runs along its target's row
  return `M${x1} ${y1}c${bend / 2} 0 ${bend / 2} ${y2 - y1} ${bend} ${y2 - y1}H${x2}`;
}

// inColumns turns an arrangement into pixels: {width, height, headings, boxes, lines}.
export function inColumns(graph, { tiers: used, cells }, room, rowHeight) {
  const count = used.length, pitch = rowHeight + 8, loopRoom = 18;
  const width = Math.floor(clamp((room - loopRoom - (count - 1) * gap.least) / count, boxWidth.least, boxWidth.most));
  const step = width + Math.floor(clamp((room - loopRoom - count * width) / Math.max(1, count - 1), gap.least, gap.most));
  const boxes = new Map([...cells].sort(([, a], [, b]) => a.row - b.row || a.tier - b.tier).map(([id, { tier, row, rows }]) => [id, {
    key: id, node: graph.node(id), x: used.indexOf(tier) * step, y: headingHeight + row * pitch, width, height: (rows - 1) * pitch + rowHeight,
  }]));
  const lines = graph.edges.flatMap((edge) => {
    const sites = edge.sites?.filter((site) => boxes.has(site)) ?? [];
    return (sites.length > 0 ? sites : [undefined]).map((site) => ({
      key: `${edgeKey(edge.from, edge.to)} ${site}`, edge, site, d: curve(boxes.get(edge.from), boxes.get(edge.to), boxes.get(site), rowHeight),
    }));
  });
  const headings = used.map((_, column) => {
    const roles = [...boxes.values()].filter((box) => box.x === column * step).map((box) => box.node.role);
    const role = ["site", "database", "app", "proxy", "other"].find((one) => roles.includes(one));
    return { x: column * step, text: roleHeadings[role] };
  });
  const height = Math.max(0, ...[...boxes.values()].map((box) => box.y + box.height));
  return { width: (count - 1) * step + width + loopRoom, height, headings, boxes: [...boxes.values()], lines };
}
