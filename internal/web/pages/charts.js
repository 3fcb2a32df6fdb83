// History charts. All share one period and one cursor, and show when an incident was open and when nothing was watching.
import { h, card, redraw, bytes, clock, counted, dayAndTime, dayAndSecond, inWords } from "./dom.js";
import { get, onHost, callOnHost } from "./api.js";
import { load, loaded, failure } from "./load.js";
import { link } from "./route.js";
import { choice } from "./lists.js";
import { drawPlot } from "./plot.js";
import { episodesOf } from "./episodes.js";
import { percent, milliseconds, titleOf } from "./words.js";

const roundBytes = (peak) => 2 ** Math.ceil(Math.log2(Math.max(1024, peak * 1.05)));
const roundMilliseconds = (peak) => [20, 40, 100, 200, 400, 1000, 2000, 4000].find((top) => top >= peak) ?? Math.ceil(peak / 4000) * 4000;
const inPercent = { format: (n) => percent(n), top: () => 100 };

const metrics = {
  cpuPercent: { title: "CPU", ...inPercent },
  memoryUsedPercent: { title: "Memory", ...inPercent },
  loadPerCpu: { title: "Load per CPU", format: (n) => String(Number(n.toFixed(2))), top: (peak) => Math.max(1, Math.ceil(peak)) },
  diskUsedPercent: { title: "Disk", ...inPercent },
  serviceMemoryBytes: { title: "Memory of", format: bytes, top: roundBytes, optional: true },
  siteResponseMs: { title: "Response of", format: milliseconds, top: roundMilliseconds, optional: true },
  cacheBytes: { title: "Cache", format: bytes, top: roundBytes, optional: true },
  siteUpPercent: { title: "Uptime of", ...inPercent },
};
const onOverview = Object.keys(metrics).filter((metric) => metric !== "siteUpPercent"); // the sites have bars for that

const hours = { "1h": 1, "6h": 6, "24h": 24, "7d": 168, "30d": 720, "1y": 8760 };
const range = choice("range", "Period", Object.keys(hours));
const picked = {}; // from a metric to the subject that the reader has chosen
let cursor = null; // the time that the reader points at

// period moves on in steps, as often as its length is worth, and the history is read again at each.
function period() {
  const length = hours[range.value()], step = length === 1 ? 7000 : 60000;
  const to = Math.ceil(clock.now() / step) * step;
  return { since: `${length}h`, from: to - length * 3600e3, to };
}

const spanOf = ({ from, to }) => ({ from: Date.parse(from), to: to ? Date.parse(to) : clock.now() });

// readMarks gives the critical episodes of a period, and its times without a watch.
async function readMarks(since) {
  const { incidents, total, unwatched } = await get(onHost("api/incidents", { since, limit: 500 }));
  const outages = incidents.flatMap((incident) => episodesOf(incident).filter((e) => e.severity === "CRITICAL").map((e) => (
    { ...spanOf(e), id: incident.id, number: e.number, name: `${titleOf(incident.subject)}: ${inWords(e.kind)}` })));
  return { outages, gaps: unwatched.map(spanOf), omitted: total - incidents.length };
}

const loadMarks = ({ since, to }) => load(`marks ${since}`, to, () => readMarks(since));

// columnsOf breaks the line where nothing was recorded.
function columnsOf({ points, stepSeconds }) {
  const apart = Math.max(2.5 * stepSeconds, 90);
  const rows = points.flatMap((p, i) => {
    const at = Date.parse(p.time) / 1000, before = i > 0 && Date.parse(points[i - 1].time) / 1000;
    return before && at - before > apart ? [[before + 1, null, null], [at, p.max, p.mean]] : [[at, p.max, p.mean]];
  });
  return [0, 1, 2].map((column) => rows.map((row) => row[column]));
}

const distanceTo = (time) => (p) => Math.abs(Date.parse(p.time) - time);

function nearest(points, time) {
  const distances = points.map(distanceTo(time));
  return distances.indexOf(Math.min(...distances));
}

// readout is the latest value, or all that is known of the time under the cursor.
function readout({ format }, { points, stepSeconds }, marks, { from, to }) {
  if (cursor === null) return `Latest: ${format(points.at(-1).mean)}`;
  const slack = (to - from) / 100; // about what a finger can aim at
  const holds = (margin) => (span) => span.from - margin <= cursor && cursor <= span.to + margin;
  const p = points[nearest(points, cursor)], outage = marks?.outages.find(holds(slack));
  const missing = `${dayAndTime(cursor)} · ${marks?.gaps.some(holds(0)) ? "not watched" : "nothing recorded"}`;
  const recorded = distanceTo(cursor)(p) <= Math.max(stepSeconds * 1000, slack);
  return [recorded ? `${dayAndTime(p.time)} · ${format(p.mean)}, peak ${format(p.max)}` : missing,
    outage && h("span.bad", ` · ${outage.name}`)];
}

function marksOver(marks, { from, to }) {
  const share = (time) => Math.min(100, Math.max(0, ((time - from) * 100) / (to - from)));
  const place = (span) => ({ left: `${share(span.from)}%`, width: `${share(span.to) - share(span.from)}%` });
  const inPeriod = (span) => span.to > from;
  const gap = (span) => h("span.gap", { style: place(span), title: `Not watched from ${dayAndTime(span.from)} to ${dayAndTime(span.to)}` },
    h("span", "Not watched"));
  const outage = (span) => h("a.outage", {
    key: `${span.id} ${span.number}`, style: place(span), href: link("incidents", span.id),
    title: `${span.name}, ${dayAndSecond(span.from)}`,
    tabindex: -1, // the legend has the same links
  });
  return [
    marks?.gaps.filter(inPeriod).map(gap),
    marks?.outages.filter(inPeriod).map(outage),
    cursor !== null && h("span.cursor", { style: { left: `${share(cursor)}%` } }),
  ];
}

function pointAt(time) {
  cursor = time;
  redraw();
}

// pointing has the handlers that move the cursor, by mouse, finger and key. A finger leaves it where it was put.
function pointing({ points }, { from, to }) {
  function follow({ currentTarget, clientX }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    pointAt(from + Math.min(1, Math.max(0, (clientX - left) / width)) * (to - from));
  }
  function onkeydown(event) {
    const at = cursor === null ? points.length : nearest(points, cursor);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    pointAt(Date.parse(points[Math.min(points.length - 1, Math.max(0, next))].time));
  }
  return {
    onpointerdown: follow,
    onpointermove: follow,
    onpointerleave: ({ pointerType }) => pointerType === "mouse" && pointAt(null),
    onblur: ({ relatedTarget }) => relatedTarget?.matches(".marks") || pointAt(null),
    onkeydown,
  };
}

function plot(metric, history, shown) {
  const marks = loadMarks(shown).data, top = metric.top(Math.max(...history.points.map((p) => p.max)));
  const draw = (element) =>
    element && drawPlot(element, { ...shown, source: history, columns: () => columnsOf(history), top, format: metric.format });
  const label = `${metric.title} ${history.subject}. ${history.summary} The arrow keys read its values.`;
  return [
    h("output.muted", { "aria-live": "off" }, readout(metric, history, marks, shown)),
    h("div.plot",
      h("div.canvas", { ref: draw }),
      h("div.marks", { tabindex: 0, role: "group", "aria-label": label, ...pointing(history, shown) }, marksOver(marks, shown))),
  ];
}

function picker(name, history) {
  const subjects = [history.subject, ...history.otherSubjects].filter(Boolean).sort(), chosen = picked[name] ?? history.subject;
  function onchange({ target }) {
    picked[name] = target.value;
    redraw();
  }
  return subjects.length > 0 && h("select", { "aria-label": `${metrics[name].title}: which`, value: chosen, onchange },
    subjects.map((subject) => h("option", { key: subject, value: subject }, subject)));
}

// chart shows one metric: of the given subject, or else of one that the reader can pick.
function chart(name, given) {
  const metric = metrics[name], shown = period(), subject = given ?? picked[name];
  const answer = load(`history ${name} ${given}`, `${shown.since} ${shown.to} ${subject}`,
    () => callOnHost("host_history", { metric: name, subject, since: shown.since, points: 180 }));
  if (metric.optional && !subject && !answer.data?.points.length) return null;
  return h("figure.chart", { "data-key": name },
    h("figcaption", h("b", metric.title), given ? h("span", given) : answer.data && picker(name, answer.data)),
    loaded(answer, (history) => (history.points.length > 0 ? plot(metric, history, shown) : h("p.empty", history.summary))));
}

// historyChart is one chart, for another page.
export const historyChart = ({ metric, subject }) => chart(metric, subject);

function legend({ outages, omitted }) {
  const most = 6, incidents = [...new Map(outages.toReversed().map((outage) => [outage.id, outage])).values()].toReversed();
  const more = omitted + Math.max(0, incidents.length - most);
  return incidents.length + more > 0 && h("p.legend",
    incidents.slice(0, most).map((i) =>
      h("a.outage-name", { key: i.id, href: link("incidents", i.id) }, `${i.name}, ${dayAndTime(i.from)}`)),
    more > 0 && h("a", { href: link("incidents") }, counted(more, "more incident")));
}

export function historyCard() {
  const shown = period(), marks = loadMarks(shown);
  const extras = [h("span.muted.lead", { id: "period" }, `${dayAndTime(shown.from)} to ${dayAndTime(shown.to)}`), range.buttons()];
  return card({ id: "history", title: "History", extras },
    marks.error && failure("The incidents of this period could not be loaded", marks.error),
    h("div.charts", { id: "charts" }, onOverview.map((name) => chart(name))),
    marks.data && legend(marks.data));
}
