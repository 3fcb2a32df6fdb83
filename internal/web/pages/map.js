// The Map page: what depends on what, with the way from each failing site to its root cause lit.
import { $, h, card, age, redraw, counted } from "./dom.js";
import { get, onHost } from "./api.js";
import { load, loaded } from "./load.js";
import { link } from "./route.js";
import { searchBox } from "./lists.js";
import { chainOf, edgeKey, graphOf, isRootCause, isTroubled, lightsOf, nameOf, partOf, withAllFindings } from "./map-graph.js";
import { arrange, inColumns } from "./map-columns.js";
import { asTree } from "./map-tree.js";
import { drawing, nodeLink, shortName } from "./map-drawing.js";
import { nodePanel } from "./map-panel.js";

const leastForColumns = 560; // of room, in pixels
const mostRoomyNodes = 36; // more get one line each
const mostSitesNamed = 3; // beside a cause

// A visit is what the page keeps until it is left: the filters, and what holds the nodes in their places.
const visits = new WeakMap();
const newVisit = () => ({ search: "", troubleOnly: false, edges: new Map() });

let room; // the width that the drawing has
const ruler = new ResizeObserver(([{ contentRect }]) => {
  room = Math.floor(contentRect.width) || room;
  requestAnimationFrame(redraw); // a change of size from within an observer is an error
});
const measure = (element) => (element ? ruler.observe(element) : ruler.disconnect());

// wholeGraph keeps the edges that this visit has seen. A connection that comes and goes would otherwise move its nodes each time.
function wholeGraph(visit, map, findings) {
  for (const [key, edge] of visit.edges) {
    if (edge.kind === "cause") visit.edges.delete(key);
    else visit.edges.set(key, { ...edge, broken: false, gone: true });
  }
  for (const edge of map.edges) visit.edges.set(edgeKey(edge.from, edge.to), edge);
  return graphOf(withAllFindings(map.nodes, findings), [...visit.edges.values()]);
}

function filtered(graph, paths, { search, troubleOnly }) {
  const trouble = [...graph.nodes.filter(isTroubled).map((node) => node.id), ...paths.flatMap((p) => p.nodes)];
  const shown = troubleOnly ? partOf(graph, new Set(trouble)) : graph;
  if (!search) return shown;
  const matches = (node) => [nameOf(node), node.project, node.engine, node.listens].join(" ").toLowerCase().includes(search.toLowerCase());
  return partOf(shown, new Set(shown.nodes.filter(matches).flatMap((node) => chainOf(shown, node))));
}

// update works the graph out again if its sources or the filters have changed. The page is drawn far more often than that.
function update(visit, map, findings) {
  const filters = JSON.stringify([visit.search, visit.troubleOnly]);
  if (visit.map === map && visit.findings === findings && visit.filters === filters) return;
  const whole = wholeGraph(visit, map, findings), shown = filtered(whole, map.paths, visit);
  if (visit.filters !== filters || visit.arrangement.cells.size === 0) {
    Object.assign(visit, { arrangement: undefined, dense: shown.nodes.length > mostRoomyNodes });
  }
  Object.assign(visit, { map, findings, filters, whole, shown, light: lightsOf(whole, map.paths) });
  visit.arrangement = arrange(shown, visit.arrangement);
}

// story tells of one root cause: the sites that it breaks, the way there from the first of them, and what is wrong.
function story([cause, paths], { whole, light }) {
  const named = (id) => h("a", { href: link("map", id) }, shortName(whole.node(id)));
  const [first, ...others] = paths.map((p) => p.nodes[0]), unnamed = others.length - mostSitesNamed;
  return h(`li.story.${light(cause)}`, { key: cause },
    h("ol.way", { "aria-label": "From the site to the root cause" }, paths[0].nodes.map((id) => h("li", { key: id }, named(id)))),
    h("p", paths[0].summary),
    first !== cause && others.length > 0 && h("p.muted", "It also affects ",
      others.slice(0, mostSitesNamed).map((id, i) => [i > 0 && ", ", named(id)]),
      unnamed > 0 && ` and ${counted(unnamed, "more site")}`, "."));
}

const stories = (visit) => h("ul.stack", { id: "paths", "aria-label": "Failing sites and their causes" },
  [...Map.groupBy(visit.map.paths, (p) => p.nodes.at(-1))].map((group) => story(group, visit)));

function filters(visit) {
  const change = (changes) => {
    Object.assign(visit, changes);
    redraw();
  };
  const choice = (label, troubleOnly) => h("button", {
    type: "button", "data-key": `show ${label}`, "aria-pressed": String(visit.troubleOnly === troubleOnly),
    onclick: () => change({ troubleOnly }),
  }, label);
  return h("div.controls",
    searchBox("Find on the map", visit.search, (search) => change({ search })),
    h("div.segments", { role: "group", "aria-label": "What to show" }, choice("All", false), choice("Trouble", true)));
}

function nothingShown({ search, troubleOnly }) {
  if (search) return `Nothing matches “${search}”.`;
  return troubleOnly ? "Nothing on the map has a finding." : "No site and no workload has been found.";
}

function picture(visit, selected) {
  const { shown, light, dense } = visit, narrow = room < leastForColumns;
  if (shown.nodes.length === 0) return h("p.empty", nothingShown(visit));
  const layout = narrow ? asTree(shown, room) : inColumns(shown, visit.arrangement, room, dense ? 28 : 46);
  const drawn = new Set(layout.boxes.map((box) => box.node.id)), loose = shown.nodes.filter((node) => !drawn.has(node.id));
  return [
    drawn.size > 0 && h("div.sheet", { class: narrow ? "tree" : dense && "dense" }, drawing(layout, { light, selected })),
    loose.length > 0 && h("div.loose", { class: (narrow || dense) && "dense" },
      h("h3.tier", "No known connection"),
      loose.map((node) => nodeLink(node, { selected }))),
  ];
}

const legend = (edges) => h("p.map-legend.muted",
  h("span.key", "needs"),
  h("span.key.lit", "path to a cause"),
  edges.some((e) => e.broken) && h("span.key.broken", "nothing answers"),
  edges.some((e) => e.gone) && h("span.key.gone", "no longer seen"));

const gaps = ({ omitted, notChecked }) => [
  omitted > 0 && h("p.pager.muted", { id: "map-omitted" }, `${omitted} more did not fit. Those with findings are kept first.`),
  notChecked.length > 0 && h("details.row", { id: "map-unchecked" },
    h("summary", h("span.muted.when", `The map may be incomplete: ${counted(notChecked.length, "thing")} could not be checked`)),
    h("ul.inside.muted", notChecked.map((u) => h("li", h("b", u.what), ` ${u.why}`)))),
];

// With no node chosen, the panel has the first root cause.
const firstCause = ({ map, whole }) => map.paths[0]?.nodes.at(-1) ?? whole.nodes.find(isRootCause)?.id;

let lastChosen, lastClicked;

// elementOf finds a node in the drawing. A phone can show one several times, and then the one that was clicked is meant.
function elementOf(id) {
  if (lastClicked?.isConnected && lastClicked.dataset.node === id) return lastClicked;
  return document.querySelector(`#map [data-node="${CSS.escape(id)}"]`);
}

const noteClick = ({ target }) => (lastClicked = target.closest(".node"));

// moveFocus takes the focus into the panel when a node is chosen, and back to that node when the panel is closed.
function moveFocus(chosen) {
  if (chosen === lastChosen) return;
  const left = lastChosen;
  lastChosen = chosen;
  queueMicrotask(() => {
    if (!chosen) return elementOf(left)?.focus({ preventScroll: true });
    elementOf(chosen)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    $("node")?.focus({ preventScroll: true });
  });
}

export function mapPage(o, [chosen, tab]) {
  const answer = load("map", o.triagedAt, () => get(onHost("api/map")));
  if (!visits.has(answer)) visits.set(answer, newVisit());
  const visit = visits.get(answer);
  return loaded(answer, (map) => {
    update(visit, map, o.findings);
    if (room) moveFocus(chosen);
    const selected = chosen ?? firstCause(visit);
    const extras = [h("span.muted.lead", map.triagedAt && ["as of ", age(map.triagedAt), " ago"]), filters(visit)];
    return h("div.map-page", { class: chosen && "chosen" },
      h("div.stack",
        o.unreachable && h("p.card.failure", { role: "alert" }, `This host cannot be reached, so the map is not current. ${o.summary}`),
        card({ id: "map", title: "Map", extras },
          h("div.picture", { ref: measure, onclick: noteClick }, room && picture(visit, selected)),
          visit.shown.edges.length > 0 && legend(visit.shown.edges),
          gaps(map))),
      stories(visit),
      nodePanel({ graph: visit.whole, id: selected, isChosen: Boolean(chosen), tab, o }));
  });
}
