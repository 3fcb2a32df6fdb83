// What the map's panel reads from the host: a finding's next step, a log, a config.
import { h, badge, redraw } from "./dom.js";
import { callOnHost } from "./api.js";
import { load, loaded } from "./load.js";
import { searchBox } from "./lists.js";

const linesOnPage = 100;
const tones = { HEALTHY: "healthy", WARNING: "warning", CRITICAL: "critical" };

const isEmpty = (value) => value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);

// outline writes any result as indented lines, without its empty parts.
function outline(value) {
  if (typeof value !== "object" || value === null) return String(value).split("\n");
  const under = (lines) => lines.map((line) => `  ${line}`);
  if (Array.isArray(value)) return value.map(outline).flatMap(([first = "", ...rest]) => [`- ${first}`, ...under(rest)]);
  return Object.entries(value).filter(([, field]) => !isEmpty(field)).flatMap(([name, field]) => {
    const lines = outline(field);
    return typeof field !== "object" && lines.length === 1 ? `${name}: ${lines[0]}` : [`${name}:`, ...under(lines)];
  });
}

// toolAnswer shows a result of any tool: its summary, its text or else its fields, and all that it says it could not see.
function toolAnswer(result, textRef) {
  const { status, summary, lines, content, notChecked, limitations, nextPage, ...rest } = result;
  const isText = Array.isArray(lines) || typeof content === "string";
  const text = isText ? content ?? lines.join("\n") : outline(rest).join("\n");
  return [
    summary && h("p.muted", status && status !== "SHOWN" && [badge(tones[status] ?? "plain", status), " "], summary),
    text && h("pre.text", { tabindex: 0, role: "region", "aria-label": "The answer", ref: textRef }, text),
    notChecked?.map((u) => h("p.muted", `Not checked: ${u.what}. ${u.why}`)),
    limitations?.length > 0 && h("details.muted", h("summary", "Limitations"), limitations.map((limitation) => h("p", limitation))),
  ];
}

let asked = {}; // the next step that has been clicked: {key, times}

// nextStep is a button that runs a finding's next step, and the answer. A command is only shown: it is for a person's shell.
export function nextStep(findingKey, next) {
  if (!next?.tool) return h("p.muted", next?.command && ["Next, in a shell: ", h("code", next.command)]);
  const key = `next ${findingKey} ${JSON.stringify(next)}`;
  const result = asked.key === key && load(key, asked.times, () => callOnHost(next.tool, next.arguments ?? {}));
  function onclick() {
    asked = { key, times: (asked.times ?? 0) + 1 };
    redraw();
  }
  return [
    h("button.small.next", {
      type: "button", title: next.arguments && JSON.stringify(next.arguments), "aria-busy": String(Boolean(result?.reading)), onclick,
    }, "Next: ", h("code", next.tool)),
    result && h("div.stack.answer", { "aria-live": "polite" }, loaded(result, (data) => toolAnswer(data))),
  ];
}

// Leaving a node forgets what was asked of it, so that coming back runs nothing unasked.
addEventListener("hashchange", () => {
  asked = {};
  reading = {};
});

let reading = {}; // how the open log or config is read: {key, file, grep, pages, times}

function change(changes) {
  reading = { ...reading, pages: [], ...changes };
  redraw();
}

// filesOf lists the calls that read a node's logs or configs: the one that the map names, and the others that host_read knows of.
function filesOf(node, kind) {
  const own = node[kind], { data, error } = load("readable files", 0, () => callOnHost("host_read", {}));
  const listed = (data?.files ?? []).filter((group) => group.of === node.subject.name).flatMap((group) =>
    (group[`${kind}s`] ?? []).map((path) => ({ tool: "host_read", arguments: { path, container: group.inside ? group.of : undefined } })));
  const nameOf = ({ arguments: { path } }) => path ?? (kind === "log" ? "Its log" : "Its unit file");
  return { files: new Map([...[own, ...listed].map((call) => [nameOf(call), call]), [nameOf(own), own]]), error };
}

const scrolled = new WeakSet(); // the pages of logs that have been shown

// fileReader shows a node's "log" or "config", a page at a time. It reads again only when asked, so the text stays while it is read.
export function fileReader(node, kind) {
  const key = `${kind} ${node.id}`, isLog = kind === "log";
  if (reading.key !== key) reading = { key, pages: [], times: 0 };
  const { files, error } = filesOf(node, kind), { file, grep, pages, times } = reading;
  const call = files.get(file) ?? node[kind], isPaged = call.tool === "host_read";
  const args = { ...call.arguments, ...(isPaged && { lines: linesOnPage, grep: grep || undefined, page: pages.at(-1) }) };
  const result = load(`${call.tool} ${JSON.stringify(args)}`, times, () => callOnHost(call.tool, args)), further = result.data?.nextPage;

  function showEnd(element) {
    if (!element || !isLog || scrolled.has(result.data)) return;
    scrolled.add(result.data);
    queueMicrotask(() => (element.scrollTop = element.scrollHeight));
  }
  const onchange = ({ target }) => change({ file: target.value });
  const turn = (label, to) => h("button.small", {
    type: "button", "data-key": label.toLowerCase(), "aria-disabled": String(!to), onclick: () => to && change({ pages: to }),
  }, label);
  return [
    files.size > 1 && h("select", { "aria-label": "File", value: file ?? [...files.keys()][0], onchange },
      [...files.keys()].map((name) => h("option", { key: name, value: name }, name))),
    h("div.controls", { key: "controls" },
      isPaged && searchBox("Filter by a pattern", grep, (text) => change({ grep: text })),
      h("button.small", { type: "button", "data-key": "read again", onclick: () => change({ times: times + 1 }) }, "Read again")),
    h("div.stack.answer", { key: "answer" }, loaded(result, (data) => toolAnswer(data, showEnd))),
    (further || pages.length > 0) && h("div.controls", { key: "pages" },
      turn(isLog ? "Newer" : "Back", pages.length > 0 && pages.slice(0, -1)),
      turn(isLog ? "Older" : "More", further && [...pages, further])),
    error && h("p.muted", `Its other files could not be listed: ${error.message}`),
  ];
}
