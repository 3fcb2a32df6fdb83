// One incident, with all that was kept of it.
import { h, card, badge, dot, busy, counted, dayAndTime, dayAndSecond, elapsed, inWords } from "./dom.js";
import { get, getFile } from "./api.js";
import { load, loaded } from "./load.js";
import { link } from "./route.js";
import { explanation } from "./findings.js";
import { statusTones } from "./outcome.js";
import { endings, episodesOf, freshest, isDowntime, lengthOf, standingOf } from "./episodes.js";
import { named, diff } from "./words.js";

const pathOf = (id) => `api/incidents/${encodeURIComponent(id)}`;

// A plain link would send no token, so the file is fetched and then saved.
async function savePostMortem(id) {
  const href = URL.createObjectURL(await getFile(`${pathOf(id)}/postmortem`));
  Object.assign(document.createElement("a"), { href, download: `incident-${id}.md` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const figure = (label, value, id) => h("div", h("dt", label), h("dd", { id }, value));

function heading(i, host) {
  const { tone, words } = standingOf(i);
  return h(`section.card.incident-head.${i.severity.toLowerCase()}`, { id: "incident", "aria-label": "Incident" },
    h("div.head",
      h("h2.what", named(i), badge(tone, words), i.muted && h("span.tag", `silenced until ${dayAndTime(i.muted.until)}`)),
      h("button.small", { id: "postmortem", type: "button", onclick: busy(() => savePostMortem(i.id)) }, "Download the post-mortem")),
    h("p", i.summary),
    h("dl.figures",
      figure(isDowntime(i) ? "Downtime" : "Lasted", lengthOf(i), "downtime"),
      figure("Episodes", i.episodes?.at(-1)?.number ?? i.returns + 1),
      figure("Began", dayAndSecond(i.openedAt)),
      figure("Ended", i.endedAt ? dayAndSecond(i.endedAt) : "Not yet"),
      figure("Host", host),
      i.sites && figure("Sites affected", i.sites.join(", "))));
}

// The latest episode's cause is shown, and the others' are folded.
function causes(findings) {
  const about = (f) => h("span.what", f.episode > 0 && findings.length > 1 && h("span.muted", `Episode ${f.episode}`), named(f));
  const [latest, ...earlier] = findings.toSorted((a, b) => b.episode - a.episode);
  return card({ id: "cause", title: "Cause" },
    latest ? h("div.row.explained", about(latest), explanation(latest)) : h("p.empty", "No evidence was kept."),
    earlier.map((f) => h("details.row", { key: f.episode }, h("summary", about(f)), h("div.explained.inside", explanation(f)))));
}

const episodeRow = (e) => h("tr", { key: e.number },
  h("th", { scope: "row" }, dot(e.severity), e.number),
  h("td", h("span.text", inWords(e.kind)), h("br"), dayAndSecond(e.from)),
  h("td", e.to ? endings[e.ending] ?? "ended" : "goes on"),
  h("td.number", h("span.text", elapsed(e.seconds * 1000)),
    e.unwatchedSeconds > 0 && [h("br"), `${elapsed(e.unwatchedSeconds * 1000)} not watched`]));

function episodes(i, unwatched) {
  if (!i.episodes) return null;
  const left = episodesOf(i).at(-1).number - i.episodes.length;
  return card({ id: "episodes", title: "Episodes" },
    h("table",
      h("thead", h("tr", h("th", "No."), h("th", "What and when"), h("th", "End"), h("th.number", "Length"))),
      h("tbody", i.episodes.map(episodeRow))),
    left > 0 && h("p.pager.muted", `${counted(left, "episode")} after the first did not fit. The downtime counts them.`),
    unwatched.map((span) =>
      h("p.pager.muted", `Nothing was watching from ${dayAndSecond(span.from)} to ${dayAndSecond(span.to)}. That is not counted.`)));
}

const change = (c) => h("div.row.explained",
  h("span.what", h("span.name", c.subject), h("span.kind", inWords(c.kind))),
  h("p.muted", `${dayAndSecond(c.time)} · ${c.what}`),
  c.diff && diff(c.diff));

function changes({ changes, changesRead, changesNotChecked }) {
  const none = changesRead ? "No change was found in the half hour before." : "Changes were not looked for.";
  return card({ id: "changes", title: "Changes just before", extras: changes.length > 0 && h("span.muted", "They may not be the cause") },
    changes.length > 0 ? changes.map(change) : h("p.empty", none),
    changesNotChecked.map((u) => h("p.pager.muted", `Not checked: ${u.what}. ${u.why}`)));
}

const action = (a) => h("a.row.linked", { key: a.id, href: link("actions", a.id) },
  h("span.name", a.what),
  badge(statusTones[a.status] ?? "plain", a.status),
  h("span.muted.when", `${dayAndSecond(a.time)} · asked by ${a.who}`,
    a.approver && ` · ${a.status === "REJECTED" ? "rejected" : "approved"} by ${a.approver}`),
  a.result && h("span.when", a.result));

const timeline = (i) => card({ id: "timeline", title: "Timeline" }, h("ol.timeline", i.timeline.map((e) => h("li",
  h("time.muted", { datetime: e.time }, dayAndSecond(e.time)),
  h("span", h("b", e.event === "dropped" ? "ended" : e.event), " ", e.text)))));

const record = (i, host, evidence) => [
  heading(i, host),
  h("div.pair.wide-first",
    h("div.stack", causes(evidence.findings), changes(evidence), timeline(i)),
    h("div.stack",
      episodes(i, evidence.unwatched),
      card({ id: "taken", title: "Actions" },
        evidence.actions.length > 0 ? evidence.actions.map(action) : h("p.empty", "None was asked for.")))),
];

export const incidentPage = (o, id, version) => [
  h("p", h("a", { href: link("incidents") }, "← All incidents")),
  loaded(load(`incident ${id}`, `${version} ${o.auditSeq}`, () => get(pathOf(id))),
    ({ incident, host, evidence }) => record(freshest(incident, o), host, evidence)),
];
