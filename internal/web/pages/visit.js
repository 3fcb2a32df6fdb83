// What has happened since the reader last looked.
import { h, card, clock, counted, dayAndTime, elapsed, remembered } from "./dom.js";
import { session, get, onHost, withQuery } from "./api.js";
import { load, loaded } from "./load.js";
import { link } from "./route.js";
import { incidentRow, incidentsVersion } from "./incidents.js";
import { auditSummary } from "./actions.js";

const away = 10 * 60e3; // a shorter absence is part of the same visit
const mostRows = 5;
const [seenKey, sinceKey] = ["seen", "since"].map((name) => `${name}.${session.host ?? ""}`);

// noteVisit records that the reader is looking. It gives when the visit before this one ended, or 0 if there was none.
export function noteVisit() {
  const now = clock.now(), seen = Number(remembered(seenKey));
  if (seen && now - seen > away) remembered(sinceKey, seen);
  if (now - seen > 5000) remembered(seenKey, now);
  return Number(remembered(sinceKey));
}

async function readNews(lastVisit) {
  const seconds = lastVisit ? Math.max(1, Math.round((clock.now() - lastVisit) / 1000)) : 86400;
  const [incidents, actions] = await Promise.all([
    get(onHost("api/incidents", { since: lastVisit ? new Date(lastVisit).toISOString() : "24h", limit: mostRows })),
    get(withQuery("api/audit", { since: `${Math.ceil(seconds / 60)}m`, event: "outcome", order: "newest", limit: mostRows })),
  ]);
  return { ...incidents, actions };
}

function news({ incidents, total, unwatched, actions }, o) {
  const blind = unwatched.reduce((sum, span) => sum + Date.parse(span.to) - Date.parse(span.from), 0);
  return [
    incidents.map((incident) => incidentRow(incident, o)),
    actions.lines.map((line) => h("a.row.linked", { key: line.record.seq, href: link("actions", line.record.id) }, auditSummary(line))),
    total + actions.lines.length === 0 && h("p.empty", "No incident was recorded, and no action was taken."),
    (total > incidents.length || actions.more || blind > 0) && h("p.pager.muted",
      blind > 0 && h("span", `Nothing was watching for ${elapsed(blind)} of that time.`),
      total > incidents.length && h("a", { href: link("incidents") }, counted(total - incidents.length, "more incident")),
      actions.more && h("a", { href: link("actions") }, "More actions")),
  ];
}

export function visitCard(o) {
  const lastVisit = document.hidden ? Number(remembered(sinceKey)) : noteVisit();
  const answer = load(`news ${lastVisit}`, `${incidentsVersion(o)} ${o.auditSeq}`, () => readNews(lastVisit));
  const title = lastVisit ? "Since your last visit" : "In the last 24 hours";
  return card({ id: "recent", title, extras: lastVisit > 0 && h("span.muted", dayAndTime(lastVisit)) },
    loaded(answer, (data) => news(data, o)));
}
