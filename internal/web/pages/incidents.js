// The list of incidents.
import { h, card, dot, badge, counted, dayAndTime } from "./dom.js";
import { get, onHost } from "./api.js";
import { link } from "./route.js";
import { pagedList } from "./lists.js";
import { incidentPage } from "./incident.js";
import { lengthInWords, standingOf, freshest } from "./episodes.js";
import { named } from "./words.js";

const list = pagedList({
  key: "incidents",
  limit: 25,
  none: "No incident has been recorded.",
  async read({ search, cursor, limit }) {
    const { incidents, nextPage, total } = await get(onHost("api/incidents", { search, page: cursor, limit }));
    return { items: incidents, next: nextPage, total };
  },
});

// incidentsVersion changes whenever the stored incidents may have.
export const incidentsVersion = (o) => [o.triagedAt, ...o.incidents.map((i) => `${i.id} ${i.state} ${i.timeline.at(-1)?.time}`)].join();

export function incidentRow(stored, o) {
  const i = freshest(stored, o), { tone, words } = standingOf(i);
  return h(`a.row.linked.incident.${i.state}`, { key: i.id, href: link("incidents", i.id) },
    h("span.what", dot(i.severity), named(i), i.muted && h("span.tag", "silenced")),
    badge(tone, words),
    h("span.summary", i.summary),
    h("span.muted.when",
      [dayAndTime(i.openedAt), lengthInWords(i), i.returns > 0 && counted(i.returns + 1, "episode"),
        i.sites?.join(", ")].filter(Boolean).join(" · ")));
}

export function incidentsPage(o, [id]) {
  if (id) return incidentPage(o, id, incidentsVersion(o));
  const current = o.incidents.filter((i) => i.state !== "closed"); // the polls bring these, even when the store cannot be read
  return [
    current.length > 0 && card({ id: "current", title: "Not over yet" }, current.map((i) => incidentRow(i, o))),
    card({ id: "incidents", title: "All incidents", extras: list.search("Search incidents") },
      list.rows(incidentsVersion(o), (i) => incidentRow(i, o))),
  ];
}
