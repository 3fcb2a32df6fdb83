// History charts. Each is an SVG that stretches, with its labels in HTML so that they do not.
import { $, h, render, bytes, dayAndTime, timeOfDay, remembered } from "./dom.js";
import { callOnHost } from "./api.js";

const percent = (n) => `${Number(n.toFixed(1))}%`;
const charts = [
  { metric: "cpuPercent", title: "CPU", format: percent, top: () => 100 },
  { metric: "memoryUsedPercent", title: "Memory", format: percent, top: () => 100 },
  { metric: "loadPerCpu", title: "Load per CPU", format: (n) => String(Number(n.toFixed(2))), top: (peak) => Math.max(1, Math.ceil(peak)) },
  { metric: "diskUsedPercent", title: "Disk", format: percent, top: () => 100 },
  { metric: "serviceMemoryBytes", title: "Memory of", format: bytes, top: roundBytes, optional: true },
  { metric: "cacheBytes", title: "Cache", format: bytes, top: roundBytes, optional: true },
];

function roundBytes(peak) {
  return 2 ** Math.ceil(Math.log2(Math.max(1024, peak * 1.05)));
}

const ranges = { "1h": "1h", "6h": "6h", "24h": "24h", "7d": "7d", "30d": "30d", "1y": "365d" };
let range = Object.hasOwn(ranges, remembered("range")) ? remembered("range") : "1h";
let loadedAt = -Infinity, incidents = [];

function showRanges() {
  render($("ranges"), range, () => Object.keys(ranges).map((name) => h("button", {
    type: "button", "data-key": name, "aria-pressed": String(name === range),
    onclick() {
      range = remembered("range", name);
      showRanges();
      charts.forEach(load);
    },
  }, name)));
}

// showCharts is called at each poll, and reads the history as often as its period is worth.
export function showCharts(all) {
  incidents = all;
  if (!charts[0].element) {
    $("charts").append(...charts.map((c) => (c.element = h("figure.chart", { hidden: true }))));
    showRanges();
  }
  if (!document.hidden && performance.now() - loadedAt > (range === "1h" ? 7000 : 60000)) {
    loadedAt = performance.now();
    charts.filter((c) => !c.element.querySelector("select:focus, .plot:hover, .plot:focus-visible")).forEach(load);
  }
}

async function load(c) {
  const asked = (c.asked = Symbol());
  const result = await callOnHost("host_history", { metric: c.metric, subject: c.subject, since: ranges[range], points: 120 })
    .catch((error) => ({ summary: error.message, points: [], otherSubjects: [] }));
  if (asked !== c.asked) return;
  c.element.hidden = c.optional && !c.subject && result.points.length === 0;
  render(c.element, result, () => figure(c, result));
}

function figure(c, r) {
  const readout = h("output.muted", { "aria-live": "off" });
  const subjects = [r.subject, ...r.otherSubjects].filter(Boolean).sort();
  const picker = subjects.length > 0 && h("select", {
    "aria-label": `${c.title}: which`, "data-key": "subject",
    onchange({ target }) {
      c.subject = target.value;
      load(c);
    },
  }, subjects.map((s) => h("option", { value: s, selected: s === r.subject }, s)));
  return [h("figcaption", h("b", c.title), picker, readout), r.points.length ? plot(c, r, readout) : h("p.empty", r.summary)];
}

function plot(c, r, readout) {
  const points = r.points.map((p) => ({ ...p, at: Date.parse(p.time) }));
  const from = points[0].at, to = Math.max(Date.parse(r.to), from + 1000), top = c.top(Math.max(...points.map((p) => p.max)));
  const x = (at) => Math.min(100, Math.max(0, ((at - from) * 100) / (to - from))), y = (value) => 100 - (value * 100) / top;
  const trace = (run, field) => run.map((p) => `${x(p.at).toFixed(2)} ${y(p[field]).toFixed(2)}`).join("L");
  const when = to - from < 20 * 3600e3 ? timeOfDay : dayAndTime;

  // A line is broken where nothing was recorded.
  const runs = [], apart = Math.max(2.5 * r.stepSeconds, 90) * 1000;
  points.forEach((p, i) => (i > 0 && p.at - points[i - 1].at <= apart ? runs.at(-1).push(p) : runs.push([p])));
  const outages = incidents.filter((i) => i.severity === "CRITICAL" && Date.parse(i.endedAt ?? r.to) >= from).map((i) => {
    const left = x(Date.parse(i.openedAt));
    return h("rect.outage", { x: left, y: 101, height: 4, width: Math.max(0.4, x(Date.parse(i.endedAt ?? r.to)) - left) });
  });

  const cursor = h("line.cursor", { y1: 0, y2: 100, visibility: "hidden" });
  let at;
  const point = (i) => {
    const p = points[(at = Math.min(points.length - 1, Math.max(0, i ?? Infinity)))];
    for (const [name, value] of Object.entries({ x1: x(p.at), x2: x(p.at), visibility: i == null ? "hidden" : "visible" })) cursor.setAttribute(name, value);
    readout.textContent = i == null ? c.format(p.mean) : `${when(p.at)} · ${c.format(p.mean)}, peak ${c.format(p.max)}`;
  };
  point();
  return h("div.axes",
    h("div.scale", { "aria-hidden": "true" }, [top, top / 2, 0].map((n) => h("span", c.format(n)))),
    h("svg.plot", {
      viewBox: "0 0 100 100", preserveAspectRatio: "none", tabindex: 0, role: "img", "data-key": "plot", "aria-label": `${c.title} ${r.subject}. ${r.summary}`,
      onpointermove({ currentTarget, clientX }) {
        const box = currentTarget.getBoundingClientRect(), off = (p) => Math.abs(x(p.at) - ((clientX - box.left) * 100) / box.width);
        point(points.reduce((best, p, i) => (off(p) < off(points[best]) ? i : best), 0));
      },
      onpointerleave: () => point(),
      onblur: () => point(),
      onkeydown(event) {
        const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length }[event.key];
        if (next === undefined) return;
        event.preventDefault();
        point(next);
      },
    },
    outages,
    [0, 50, 100].map((level) => h("line.grid", { x1: 0, x2: 100, y1: level, y2: level })),
    runs.map((run) => [
      h("path.peak", { d: `M${x(run[0].at)} 100L${trace(run, "max")}V100Z` }),
      h("path.mean", { d: `M${trace(run, "mean")}h0.01` }),
    ]),
    cursor),
    h("div.times", { "aria-hidden": "true" }, h("span", when(from)), h("span", when(to))));
}
