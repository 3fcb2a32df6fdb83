// The sites that triage has found, each with its state, uptime, response time and certificate.
import { h, card, dot, counted, dayAndTime } from "./dom.js";
import { get, onHost } from "./api.js";
import { load, failure } from "./load.js";
import { link } from "./route.js";
import { choice } from "./lists.js";
import { percent, milliseconds, titleOf } from "./words.js";

const tones = { down: "critical", degraded: "warning", unknown: "unknown", up: "healthy", stopped: "plain" };
const period = choice("uptime", "Period of the uptime bars", ["24h", "7d", "30d"]);

// Uptime is rounded down, so that 100% means that no check failed.
const uptimeInWords = (upPercent) => percent(Math.floor(upPercent * 100) / 100, 2);

function slot({ from, upPercent, responseMs, incidents }) {
  const tone = upPercent === null ? "unwatched" : upPercent === 100 ? "healthy" : "critical";
  const state = upPercent === null ? "not watched" : `up ${uptimeInWords(upPercent)}`;
  const title = [dayAndTime(from), state, responseMs !== null && milliseconds(responseMs)].filter(Boolean).join(" · ");
  if (!incidents) return h(`span.${tone}`, { key: from, title });
  return h(`a.${tone}`, { key: from, title, href: link("incidents", incidents[0]), "aria-label": `${title}. Open its incident.` });
}

function certificate(c) {
  if (!c) return h("span.certificate.muted");
  const left = c.daysLeft < 0 ? "expired" : `${counted(c.daysLeft, "day")} left`;
  const title = [c.problem, `Issued by ${c.issuer}, valid until ${dayAndTime(c.notAfter)}`].filter(Boolean).join(". ");
  return h("span.certificate", { title, class: c.problem ? "bad" : "muted" }, h("span.narrow", "Certificate: "), left);
}

function row(site, uptime) {
  const { name, state, cause } = site;
  return h(`div.row.site-row.${state}`, { key: name },
    h("span.what", dot(tones[state], state), h("a.name", { href: link("map", `site:${name}`) }, name),
      h("span.state", { class: tones[state] }, state)),
    h("span.uptime", { role: "group", "aria-label": `Uptime of ${name}` },
      uptime ? uptime.slots.map(slot) : h("span.unwatched", { title: "Nothing is recorded yet" })),
    h("span.number.share", uptime?.upPercent != null ? uptimeInWords(uptime.upPercent) : "–"),
    h("span.number.response", site.responseMs != null ? milliseconds(site.responseMs) : "–"),
    certificate(site.certificate),
    (state !== "up" || site.certificate?.problem) && h("p.muted.detail",
      state !== "up" ? site.detail : site.certificate.problem,
      cause && [" Cause: ", h("a", { href: link("map", `${cause.type}:${cause.name}`) }, titleOf(cause))]));
}

export function sitesCard(o) {
  if (o.sites.length === 0) return null;
  const since = period.value();
  const { data, error } = load(`uptime ${since}`, o.triagedAt, () => get(onHost("api/uptime", { since, slots: 48 })));
  const up = o.sites.filter((site) => site.state === "up").length;
  return card({ id: "sites", title: "Sites", extras: [h("span.muted.lead", `${up} of ${o.sites.length} up`), period.buttons()] },
    error && failure("The uptime could not be loaded", error),
    h("div.row.site-row.columns", { "aria-hidden": "true" },
      h("span", "Site"), h("span.ends", h("span", `${since} ago`), h("span", "now")),
      h("span.number", "Uptime"), h("span.number", "Response"), h("span.number", "Certificate")),
    o.sites.map((site) => row(site, data?.sites.find((s) => s.name === site.name))),
    o.omittedSites > 0 && h("p.pager.muted", `${counted(o.omittedSites, "more site")} did not fit. The worst are shown.`));
}
