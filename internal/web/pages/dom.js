// Everything reaches the page through h, as a text node or an attribute. The content security policy refuses markup from strings.
// A view describes the page, and Preact changes only what differs, so clicks, focus, scroll and selected text outlast a refresh.
import { createElement, render } from "./vendor-preact.js";

export const $ = (id) => document.getElementById(id);

const isAttributes = (value) => value?.constructor === Object; // what h makes has no constructor

// h("p.muted", {title: "…"}, "text", child) describes an element. A child that is null or false is left out.
// An element in a list needs a key, or a data-key, to stay the same element when the list changes.
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const attributes = isAttributes(children[0]) ? children.shift() : {};
  const className = [...classes, attributes.class].filter(Boolean).join(" ") || undefined;
  return createElement(tag, { key: attributes["data-key"], ...attributes, class: className }, ...children);
}

let draw = () => {};
let drawQueued = false;

// mount makes a view the content of an element, from now on.
export function mount(parent, view) {
  draw = () => {
    const focused = document.activeElement;
    render(view(), parent);
    if (!focused || focused === document.activeElement || document.activeElement !== document.body) return;
    (focused.isConnected ? focused : $("main"))?.focus({ preventScroll: true }); // it was moved in its list, or has gone
  };
  redraw();
}

// redraw brings the page up to date. Call it after changing anything that a view reads.
export function redraw() {
  if (drawQueued) return;
  drawQueued = true;
  queueMicrotask(() => {
    drawQueued = false;
    draw();
  });
}

// Ages are counted by the server's clock, which the reader's may not agree with.
export const clock = { skew: 0, now: () => Date.now() + clock.skew };

export function elapsed(ms) {
  const s = Math.max(0, Math.round(ms / 1000));
  const two = (big, bigUnit, small, smallUnit) => `${Math.floor(big)}${bigUnit}${small >= 1 ? ` ${Math.floor(small)}${smallUnit}` : ""}`;
  if (s < 60) return `${s}s`;
  if (s < 3600) return two(s / 60, "m", s < 600 ? s % 60 : 0, "s");
  if (s < 86400) return two(s / 3600, "h", (s % 3600) / 60, "m");
  return two(s / 86400, "d", (s % 86400) / 3600, "h");
}

const distance = (time) => elapsed(Math.abs(clock.now() - Date.parse(time)));

// age is the time from or until a moment.
export const age = (time) => h("time.age", { datetime: time, title: new Date(time).toLocaleString() }, distance(time));

const day = { month: "short", day: "numeric" };
const minute = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const second = { ...minute, second: "2-digit" };

// dated makes a function that writes a moment with its date, and with its year unless that is this year.
function dated(parts) {
  const [short, long] = [parts, { ...parts, year: "numeric" }].map((options) => new Intl.DateTimeFormat([], options));
  return (time) => (new Date(time).getFullYear() === new Date(clock.now()).getFullYear() ? short : long).format(new Date(time));
}

const secondFormat = new Intl.DateTimeFormat([], second);
export const timeOfDay = (time) => secondFormat.format(new Date(time));
export const dayAndTime = dated({ ...day, ...minute });
export const dayAndSecond = dated({ ...day, ...second });

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function bytes(n) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  for (; n >= 1024 && units.length > 1; units.shift()) n /= 1024;
  return `${n.toFixed(n < 10 && units[0] !== "B" ? 1 : 0)} ${units[0]}`;
}

export const inWords = (constant) => constant.toLowerCase().replaceAll("_", " ");
export const badge = (tone, text = tone) => h(`span.badge.${tone.toLowerCase()}`, inWords(text));
export const dot = (tone, text = tone) => h(`span.dot.${tone.toLowerCase()}`, { role: "img", "aria-label": inWords(text) });

// card is a part of a page, under a heading. The extras stand beside the heading.
export const card = ({ id, title, extras }, ...content) => h("section.card", { id, key: id, "aria-label": title },
  h("div.head", h("h2", title), extras),
  ...content);

let toastTimer;
export function toast(text, failed) {
  $("toast").textContent = text;
  $("toast").classList.toggle("failed", Boolean(failed));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), failed ? 15000 : 6000);
}

// busy makes a click handler that runs once at a time and tells how it went. The button stays focusable meanwhile.
export const busy = (work) => async ({ currentTarget: button }) => {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    toast(error.message, true);
  } finally {
    button.ariaBusy = "false";
  }
};

// Storage throws where the reader has blocked it.
export function remembered(key, value) {
  try {
    if (value === undefined) return localStorage.getItem(`guardian.${key}`);
    if (value === null) localStorage.removeItem(`guardian.${key}`);
    else localStorage.setItem(`guardian.${key}`, value);
  } catch {}
  return value ?? null;
}

const theme = remembered("theme");
if (theme) document.documentElement.dataset.theme = theme;
