// The end of the journal, as it grows.
import { $, h, card, redraw, timeOfDay } from "./dom.js";

const mostLines = 500;
const warning = 4; // the journal's priority

let lines = [], problem, faultsOnly = false;
let numbered = 0;
let following = true; // a reader who has scrolled up is left there

const line = (l) => h("p", { key: numbered++, class: (l.category !== "UNKNOWN" || l.priority <= warning) && "fault" },
  h("time", { datetime: l.time, title: new Date(l.time).toLocaleString() }, timeOfDay(l.time)), " ",
  h("b", l.source.replace(/\.service$/, "")), " ", l.message);

// addLogs takes the stream's event.
export function addLogs(news) {
  lines = [...(news.replace ? [] : lines), ...news.lines.map(line)].slice(-mostLines);
  problem = news.problem;
  redraw();
}

function keepAtEnd(list) {
  const selection = getSelection(), selecting = !selection.isCollapsed && list?.contains(selection.anchorNode);
  if (list && following && !selecting) list.scrollTop = list.scrollHeight;
}

function onscroll({ target }) {
  following = target.scrollHeight - target.scrollTop - target.clientHeight < 40;
}

function onchange({ target }) {
  [faultsOnly, following] = [target.checked, true];
  redraw();
}

export function logsCard() {
  const extras = h("label.check", h("input", { id: "faults", type: "checkbox", checked: faultsOnly, onchange }), "Faults only");
  queueMicrotask(() => keepAtEnd($("logs"))); // by then the new lines are in the page
  return card({ id: "log-stream", title: "Log stream", extras },
    problem && h("p.failure", { id: "log-problem" }, problem),
    h("div.scroll.logs", { id: "logs", class: faultsOnly && "faults", tabindex: 0, role: "log", "aria-live": "off",
      "aria-label": "Log stream", onscroll }, lines));
}
