// The frame: the header, the page that the address names, and the stream that keeps both current.
import { $, h, mount, redraw, clock, elapsed, busy, toast, remembered } from "./dom.js";
import { session, isSupervisor, post, follow, onHost } from "./api.js";
import { signIn, signInForm, signOut, startOver, startSession, isLeaving } from "./session.js";
import { reload, forgetUnwanted, failure } from "./load.js";
import { route, link } from "./route.js";
import { dialog } from "./dialog.js";
import { approvals } from "./approvals.js";
import { addLogs } from "./logs.js";
import { noteVisit } from "./visit.js";
import { overviewPage } from "./overview.js";
import { mapPage } from "./map.js";
import { incidentsPage } from "./incidents.js";
import { actionsPage } from "./actions.js";
import { agentsPage } from "./agents.js";
import { fleetPage, hasFleet, fleetMark, unwatchedHostPage } from "./fleet.js";

// A page's view gets the latest overview, and the parts of the address after the page's name.
const pages = [
  { name: "", title: "Overview", view: overviewPage },
  { name: "map", title: "Map", view: mapPage },
  { name: "incidents", title: "Incidents", view: incidentsPage, mark: (o) => count("critical", o.incidents.filter(isOpen).length, "open") },
  { name: "actions", title: "Actions", view: actionsPage, mark: (o) => count("pending", o.pending.length, "waiting") },
  { name: "agents", title: "Agents", view: agentsPage, listed: isSupervisor },
  { name: "fleet", title: "Fleet", view: fleetPage, listed: hasFleet, mark: fleetMark },
];
const noSuchPage = {
  title: "Not found",
  view: () => h("p.card.empty", "There is no such page. ", h("a", { href: link() }, "Go to the overview.")),
};

const isOpen = (incident) => incident.state === "open";
const count = (tone, number, what) => number > 0 && h(`span.count.${tone}`, number, h("span.unseen", ` ${what}`));

let latest; // the overview of the latest poll
let connected = false;
let unwatched; // why the server does not know the host that the address names

function status(o) {
  if (latest && !connected) reload(); // whatever failed or changed meanwhile
  if (o.overall !== latest?.overall || o.pending.length > latest.pending.length) {
    $("spoken").textContent = `${o.overall}. ${o.summary}${o.pending.length ? " An action waits for approval." : ""}`;
  }
  latest = o;
  connected = true;
  redraw();
}

function lost() {
  connected = false;
  redraw();
}

async function watch() {
  redraw();
  try {
    await follow({ status, logs: addLogs, lost });
  } catch (error) {
    if (error.status !== 404) return startOver(`Refused: ${error.message}.`);
    [latest, unwatched] = [undefined, error.message];
    redraw();
  }
}

// staleness goes by the age of the data, so it also shows a server that is connected and has stopped polling.
function staleness() {
  if (!latest) return null;
  const age = clock.now() - Date.parse(latest.polledAt);
  if (connected && age <= latest.intervalSeconds * 2000 + 5000) return null;
  const why = connected ? "Guardian has stopped reporting" : "The connection is lost, and is being tried again";
  return { age, why: `${why}. What you see is not current.` };
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = remembered("theme", dark ? "light" : "dark");
  redraw();
}

const checkNow = busy(async () => toast(`Checked. ${(await post(onHost("api/poll"))).summary}`));

const navigation = (shown) => h("nav", { "aria-label": "Pages" }, pages.filter((page) => page.listed?.() ?? true).map((page) =>
  h("a", { key: page.name, href: link(page.name), "aria-current": page === shown ? "page" : null }, page.title, page.mark?.(latest))));

function header(page, stale) {
  const trouble = stale?.why ?? signIn.trouble;
  return h("header",
    h("div.bar",
      h("img", { src: "assets/icon.svg", alt: "", width: 24, height: 24 }),
      h("h1", h("span.product", "Guardian "), latest && h("span", { id: "host" }, latest.host)),
      latest && navigation(page),
      latest && h("span.live", { id: "live" }, stale ? `Stale · ${elapsed(stale.age)} old` : "Live"),
      h("button.quiet", { id: "theme", type: "button", "aria-label": "Switch between light and dark", onclick: switchTheme }, "◐"),
      latest && h("button.small", { id: "poll", type: "button", onclick: checkNow }, "Check now")),
    h("p.banner", { id: "stale", role: "alert", hidden: !trouble }, trouble));
}

const footer = () => h("footer",
  h("span", { id: "about" }, `Signed in as ${session.name} (${session.role})`, latest && ` · Remediation agent: ${latest.agent ?? "off"}`),
  h("a", { href: "docs" }, "API"),
  h("button.quiet.small", { id: "logout", type: "button", onclick: signOut }, "Sign out"));

function content(page, parts) {
  if (unwatched) return unwatchedHostPage(unwatched);
  if (!latest) return h("p.empty", "Waiting for the first check of this host…");
  try {
    // The overview has the approvals under its verdict. The key keeps one page from being patched into another.
    return [page.name !== "" && approvals(latest), h("div.page", { key: page.title }, page.view(latest, parts))];
  } catch (error) { // or the last good page would stay, under "Live"
    console.error(error);
    return failure("This page could not be drawn", error);
  }
}

function skipToContent(event) {
  event.preventDefault(); // the fragment holds the page's address
  $("main")?.focus();
}

function view() {
  if (isLeaving()) return null;
  forgetUnwanted();
  const [name = "", ...parts] = route();
  const page = pages.find((p) => p.name === name) ?? noSuchPage, stale = staleness();
  document.body.classList.toggle("stale", Boolean(stale));
  const about = latest ? [stale ? "STALE" : latest.overall, latest.host, name && page.title] : [];
  const title = [...about, "Guardian"].filter(Boolean).join(" · ");
  if (document.title !== title) document.title = title;
  return [
    h("a.skip", { href: "#main", onclick: skipToContent }, "Skip to the content"),
    header(page, stale),
    signIn.asking && signInForm(),
    session.role && h("main", { id: "main", tabindex: -1 }, content(page, parts), footer()),
    dialog(),
  ];
}

let shownPage = route()[0];
addEventListener("hashchange", () => {
  const [page] = route();
  if (page !== "map" || shownPage !== "map") { // from one node of the map to another, the reader stays in place
    scrollTo(0, 0);
    $("main")?.focus({ preventScroll: true });
  }
  shownPage = page;
  redraw();
});
document.addEventListener("visibilitychange", redraw);
setInterval(() => {
  if (connected && !document.hidden) noteVisit();
  redraw(); // for the ages
}, 1000);

startSession(watch);
mount($("app"), view);
