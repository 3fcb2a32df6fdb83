// The fleet: a card for each host, worst first. With one host there is no such page.
import { h, card, badge, dot, counted } from "./dom.js";
import { session, get } from "./api.js";
import { load, loaded, every } from "./load.js";
import { linkOnHost } from "./route.js";
import { verdict } from "./verdict.js";

let alone = false; // then it is read no more, since the hosts change only with a restart

function readFleet() {
  const answer = load("fleet", alone || every(3000), () => get("api/fleet"));
  alone = answer.data?.hosts.length === 1;
  return answer;
}

export const hasFleet = () => readFleet().data?.hosts.length > 1;

// fleetMark stands beside the page's name while any host is not well.
export function fleetMark() {
  const { data, error } = readFleet(), status = error ? "UNKNOWN" : data.status;
  return status !== "HEALTHY" && dot(status);
}

function otherHosts() {
  const { data } = readFleet();
  return data?.hosts.filter((host) => host.name !== (session.host ?? data.default)) ?? [];
}

export const waitingElsewhere = () => otherHosts().filter((host) => host.pending > 0).map((host) =>
  h("p.card.note.pending", { key: `host ${host.name}` },
    h("a", { href: linkOnHost(host.name, "actions") }, `${counted(host.pending, "request")} on ${host.name}`),
    host.pending === 1 ? " waits for approval." : " wait for approval."));

export function troubleElsewhere() {
  const down = otherHosts().filter((host) => host.status === "CRITICAL");
  return down.length > 0 && h("p.bad", h("b", "Something is down elsewhere: "),
    down.map((host, i) => [i > 0 && ", ", h("a", { href: linkOnHost(host.name) }, host.name)]));
}

function hostBadge(host) {
  if (host.unreachable) return badge("warning", "unreachable");
  return host.status === "HEALTHY" && host.cautions.length > 0 ? badge("warning", "alerts fail") : badge(host.status);
}

function meter(host, label, metric) {
  const values = host.samples.filter((s) => s.metric === metric).map((s) => s.value);
  const value = `${Math.max(...values).toFixed(0)}%`;
  return values.length > 0 && h("span", h("span.muted", label), ` ${value}`, h("span.meter", h("span", { style: { width: value } })));
}

const hostCard = (host, shown) => h("a.host", { key: host.name, href: linkOnHost(host.name), "aria-current": shown ? "true" : null },
  h("span.what", h("span.name", host.name), host.groups.map((group) => h("span.tag", group)), hostBadge(host)),
  host.status !== "HEALTHY" && h("span.why", host.summary),
  host.cautions.map((caution) => h("span.why", caution.text)),
  host.pending > 0 && h("span", badge("pending", "approval needed")),
  !host.unreachable && h("span.meters", meter(host, "CPU", "cpuPercent"), meter(host, "Memory", "memoryUsedPercent"),
    meter(host, "Disk", "diskUsedPercent")));

function hosts(fleet) {
  const count = (status) => fleet.hosts.filter((host) => host.status === status).length;
  const counts = ["CRITICAL", "WARNING", "UNKNOWN", "HEALTHY"].filter(count).map((status) => `${count(status)} ${status.toLowerCase()}`);
  return card({ id: "fleet", title: "Hosts", extras: h("span.muted", counts.join(" · ")) },
    h("div.hosts", fleet.hosts.map((host) => hostCard(host, host.name === (session.host ?? fleet.default)))));
}

const titles = {
  HEALTHY: "The fleet is healthy",
  WARNING: "The fleet needs attention",
  CRITICAL: "Something is down in the fleet",
  UNKNOWN: "Part of the fleet cannot be seen",
};

export function fleetPage() {
  const answer = readFleet();
  return loaded(answer, (fleet) => [!answer.error && verdict(fleet.status, titles[fleet.status], h("p", fleet.summary)), hosts(fleet)]);
}

// unwatchedHostPage is for a link to a host that is not in the config, and leads to those that are.
export const unwatchedHostPage = (why) => h("div.page",
  verdict("UNKNOWN", `${session.host} is not watched`, h("p", "It may have been removed or renamed. Pick another host below."),
    h("p.muted", why)),
  loaded(readFleet(), hosts));
