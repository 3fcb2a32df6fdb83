// The layout for a wide screen: sites on the left, and what they need to their right. Each site has rows of its own, and a proxy
// is a bar beside all of its sites, so most lines are short and level however many there are.
import { edgeKey, usedBy } from "./map-graph.js";

const tiers = { site: 0, proxy: 1, app: 2, deepestApp: 3, last: 4 };

// In pixels. The lines beside a proxy are level, so they need less room than those that bend.
const gap = { level: 18, bending: 36, most: 72 };
const boxWidth = { proxy: 104, least: 120, most: 200 };
const loopRoom = 18; // for the lines between two nodes of the last column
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

  // A worker that no site leads to stands under the app whose database it shares, in the first row from the top that has room.
  function placeCompanions(top) {
    for (const { id } of nodes) {
      const isCompanion = tier(id) >= tiers.app && graph.from(id).some((e) => placed.has(e.to)) && graph.to(id).length === 0;
      if (!isCompanion || placed.has(id)) continue;
      if (!graph.from(id).every((e) => placed.has(e.to))) {
        place(id);
        continue;
      }
      const row = 1 + Math.max(top, ...[...placed].filter(([other]) => tier(other) === tier(id)).map(([, cell]) => cell.row));
      placed.set(id, { row, rows: 1 });
      free = Math.max(free, row + 1);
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
      placeCompanions(row);
    }
    free = Math.max(free, top + 1);
    placed.set(proxy, { row: top, rows: free - top });
  }
  for (const { id } of nodes.toSorted((a, b) => tier(a.id) - tier(b.id))) {
    if (placed.has(id)) continue;
    place(id);
    placeCompanions(placed.get(id).row);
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
  const start = site && from.x < to.x ? `${from.x} ${y1}H${x1}` : `${x1} ${y1}`; // a site's own route is drawn through its proxy
  return `M${start}c${bend / 2} 0 ${bend / 2} ${y2 - y1} ${bend} ${y2 - y1}H${x2}`;
}

const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);

// columnsOf shares the room out, first to the boxes and then to the gaps. It gives each tier {x, width}.
function columnsOf(used, room) {
  const gaps = used.slice(0, -1).map((tier) => (tier <= tiers.proxy ? gap.level : gap.bending));
  const proxies = used.includes(tiers.proxy) ? 1 : 0;
  const free = room - loopRoom - sum(gaps) - proxies * boxWidth.proxy;
  const others = used.length - proxies, width = Math.floor(clamp(free / others, boxWidth.least, boxWidth.most));
  const spare = Math.floor(clamp((free - others * width) / Math.max(1, gaps.length), 0, gap.most - gap.bending));
  const widths = used.map((tier) => (tier === tiers.proxy ? boxWidth.proxy : width));
  return new Map(used.map((tier, i) => [tier, { x: sum([...widths.slice(0, i), ...gaps.slice(0, i)]) + i * spare, width: widths[i] }]));
}

// inColumns turns an arrangement into pixels: {width, height, headings, boxes, lines}.
export function inColumns(graph, { tiers: used, cells }, room, rowHeight) {
  const columns = columnsOf(used, room), pitch = Math.round(rowHeight * 1.25);
  const boxes = new Map([...cells].sort(([, a], [, b]) => a.row - b.row || a.tier - b.tier).map(([id, { tier, row, rows }]) => [id, {
    key: id, node: graph.node(id), ...columns.get(tier), y: headingHeight + row * pitch, height: (rows - 1) * pitch + rowHeight,
    isBar: rows > 1,
  }]));
  const lines = graph.edges.flatMap((edge) => {
    const sites = edge.sites?.filter((site) => boxes.has(site)) ?? [];
    return (sites.length > 0 ? sites : [undefined]).map((site) => ({
      key: `${edgeKey(edge.from, edge.to)} ${site}`, edge, site,
      d: curve(boxes.get(edge.from), boxes.get(edge.to), boxes.get(site), rowHeight),
    }));
  });
  const headings = [...columns.values()].map(({ x }) => {
    const roles = [...boxes.values()].filter((box) => box.x === x).map((box) => box.node.role);
    const role = ["site", "database", "app", "proxy", "other"].find((one) => roles.includes(one));
    return { x, text: roleHeadings[role] };
  });
  const height = Math.max(0, ...[...boxes.values()].map((box) => box.y + box.height));
  const width = Math.max(0, ...[...columns.values()].map((column) => column.x + column.width)) + loopRoom;
  return { width, height, headings, boxes: [...boxes.values()], lines };
}
