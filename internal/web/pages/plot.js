// The canvas of a chart, which uPlot draws. All that can be read or pressed lies over it, in charts.js.
/* global uPlot */

// The room for the axes, in pixels. The style sheet's .marks leaves the same.
const [left, right, top, bottom] = [52, 18, 8, 24];
const height = 136;
const day = 86400;

const plots = new Map(); // from an element to its uPlot, and what that last drew

const format = (options) => new Intl.DateTimeFormat([], options);
const [asTime, asDay, asMonth] = [
  format({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  format({ month: "short", day: "numeric" }),
  format({ month: "short", year: "numeric" }),
];

// labelWidth is the least room between two labels of the time axis. One with a year needs more.
const labelWidth = (_chart, _axis, from, to) => (to - from > 100 * day ? 60 : 48);

function timeLabel(seconds, step) {
  const date = new Date(seconds * 1000), midnight = date.getHours() + date.getMinutes() === 0;
  if (step >= 28 * day) return asMonth.format(date);
  return (step >= day || midnight ? asDay : asTime).format(date);
}

// A canvas cannot read the style sheet's variables, so the element holds the colours in properties that it does not use.
function coloursOf(element) {
  const style = getComputedStyle(element);
  return { line: style.color, grid: style.borderTopColor, label: style.caretColor, peak: style.textDecorationColor };
}

function create(element, plot) {
  const axis = { font: "11px system-ui, sans-serif", stroke: () => plot.colours.label, ticks: { show: false }, gap: 4 };
  const grid = { stroke: () => plot.colours.grid, width: 1 };
  const timeLabels = (_chart, ticks, _axis, _space, step) => ticks.map((tick) => timeLabel(tick, step));
  const quarters = () => [0, 1, 2, 3, 4].map((n) => (n * plot.shown.top) / 4);
  // A point between two gaps has no line to show it.
  const lonely = (chart, series) =>
    chart.data[series].flatMap((value, i, all) => (value != null && all[i - 1] == null && all[i + 1] == null ? [i] : []));
  return new uPlot({
    width: element.clientWidth,
    height,
    padding: [top, right, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    select: { show: false },
    scales: { x: { range: () => [plot.shown.from / 1000, plot.shown.to / 1000] }, y: { range: () => [0, plot.shown.top] } },
    axes: [
      { ...axis, size: bottom, space: labelWidth, grid: { show: false }, values: timeLabels },
      { ...axis, size: left, grid, splits: quarters, values: (_, ticks) => ticks.map(plot.shown.format) },
    ],
    series: [
      {},
      { width: 0, fill: () => plot.colours.peak, points: { show: false } },
      { width: 1.5, stroke: () => plot.colours.line, points: { show: false, filter: lonely, size: 4, fill: () => plot.colours.line } },
    ],
  }, plot.shown.columns(), element);
}

const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.isConnected) {
      plots.get(target).chart.setSize({ width: target.clientWidth, height });
      continue;
    }
    resizes.unobserve(target); // an element that leaves the page shrinks to nothing
    plots.get(target).chart.destroy();
    plots.delete(target);
  }
});

// drawPlot shows {source, columns, from, to, top, format} in an element.
// It draws only if the source, the period or the colours have changed. columns gives the times in seconds, the peaks and the means.
export function drawPlot(element, shown) {
  const plot = plots.get(element) ?? {}, colours = coloursOf(element);
  const same = plot.shown?.source === shown.source && plot.shown.from === shown.from && plot.colours.line === colours.line;
  if (same) return;
  Object.assign(plot, { shown, colours });
  if (plot.chart) return plot.chart.setData(shown.columns());
  plot.chart = create(element, plot);
  plots.set(element, plot);
  resizes.observe(element);
}
