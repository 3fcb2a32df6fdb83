// The fleet: a card for each host, worst first. With one host there is none.
import { $, h, render, badge } from "./dom.js";
import { session, get } from "./api.js";

let started = false;

export async function startFleet() {
  if (started) return;
  started = true;
  for (; session.token; await new Promise((resume) => setTimeout(resume, 3000))) {
    const fleet = await get("api/fleet").catch(() => null); // the page says so when Guardian is lost
    if (fleet?.hosts.length === 1) return;
    if (fleet) show(fleet);
  }
  started = false;
}

function show(fleet) {
  const count = (status) => fleet.hosts.filter((host) => host.status === status).length;
  $("fleet").hidden = false;
  $("fleet-count").textContent = ["CRITICAL", "WARNING", "UNKNOWN", "HEALTHY"].filter(count).map((s) => `${count(s)} ${s.toLowerCase()}`).join(" · ");
  render($("hosts"), fleet.hosts, (all) => all.map((host) => card(host, host.name === (session.host ?? fleet.default))));
}

function card(host, shown) {
  const figure = (label, metric) => {
    const values = host.samples.filter((s) => s.metric === metric).map((s) => s.value);
    return values.length > 0 && `${label} ${Math.max(...values).toFixed(0)}%`;
  };
  const figures = [figure("CPU", "cpuPercent"), figure("Memory", "memoryUsedPercent"), figure("Disk", "diskUsedPercent")];
  return h("a.host", { href: `?host=${encodeURIComponent(host.name)}`, "aria-current": shown && "page", "data-key": `host ${host.name}` },
    h("span.what", h("span.name", host.name), host.groups.map((group) => h("span.tag", group)), badge(host.status === "UNKNOWN" ? "plain" : host.status, host.status)),
    host.status !== "HEALTHY" && h("span.why", host.summary),
    host.pending > 0 && h("span", badge("pending", "approval needed")),
    h("span.muted", figures.filter(Boolean).join(" · ")));
}
