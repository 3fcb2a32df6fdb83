// Everything reaches the page through h, as a text node or an attribute. The content security policy refuses markup from strings.

export const $ = (id) => document.getElementById(id);

const svgTags = new Set(["svg", "path", "rect", "line"]);

// h("p.muted", {title: "…"}, "text", child) makes an element. A child that is null or false is left out.
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = svgTags.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (attributes?.constructor !== Object) {
    children.unshift(attributes);
    attributes = {};
  }
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

const rendered = new WeakMap();

// render rebuilds a part only when its data has changed, and keeps the focus and the open details of elements with a data-key.
export function render(parent, data, build) {
  const text = JSON.stringify(data);
  if (rendered.get(parent) === text) return;
  rendered.set(parent, text);
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const open = new Set([...parent.querySelectorAll("details[open] > [data-key]")].map((e) => e.dataset.key));
  parent.replaceChildren(...present([build(data)]));
  for (const element of parent.querySelectorAll("[data-key]")) {
    if (open.has(element.dataset.key)) element.parentElement.open = true;
    if (element.dataset.key === focused) element.focus({ preventScroll: true });
  }
  if (focused && !parent.contains(document.activeElement)) $("verdict").focus({ preventScroll: true });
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

// age is the time from or until a moment. tick keeps it current.
export const age = (time) => h("time.age", { datetime: time, title: new Date(time).toLocaleString() }, distance(time));

export function tick() {
  for (const element of document.querySelectorAll("time.age")) element.textContent = distance(element.dateTime);
}

export const timeOfDay = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
export const dayAndTime = (time) => new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

export function bytes(n) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  for (; n >= 1024 && units.length > 1; units.shift()) n /= 1024;
  return `${n.toFixed(n < 10 && units[0] !== "B" ? 1 : 0)} ${units[0]}`;
}

export const inWords = (constant) => constant.toLowerCase().replaceAll("_", " ");
export const badge = (tone, text = tone) => h(`span.badge.${tone.toLowerCase()}`, inWords(text));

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
