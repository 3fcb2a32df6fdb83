// The words for things that several pages show.
import { h, inWords } from "./dom.js";

// titleOf names a subject so that it can stand alone.
export function titleOf({ type, name }) {
  if (type === "port") return name.startsWith("/") || name.startsWith("@") ? `Socket ${name}` : portTitle(name);
  return type === "mount" ? `Disk ${name}` : name;
}

// A port in a container's network has that network and a colon before its number.
function portTitle(name) {
  const [, network, port] = name.match(/^(.+):(\d+)$/) ?? [];
  return network ? `Port ${port} in ${network}` : `Port ${name}`;
}

// named is the subject and the kind of a finding or an incident.
export const named = ({ subject, kind }) => [h("span.name", titleOf(subject)), h("span.kind", inWords(kind))];

export const percent = (n, digits = 1) => `${Number(n.toFixed(digits))}%`;
export const milliseconds = (n) => (n < 1000 ? `${Math.round(n)} ms` : `${Number((n / 1000).toFixed(1))} s`);

// facts is a list of labelled values. One whose value is missing is left out.
export const facts = (rows) => h("dl.labelled", rows.filter(([, value]) => value).map(([label, value]) =>
  h("div", { key: label }, h("dt", label), h("dd", value))));

const lineTones = { "+": "added", "-": "removed", "@": "muted" };

const highlighted = (text, toneOf) =>
  h("pre.diff", text.trimEnd().split("\n").map((line) => h("span", { class: toneOf(line) }, `${line}\n`)));

// diff colours the lines that are added or removed.
export const diff = (text) => highlighted(text, (line) => lineTones[line[0]]);

// requestWords shows a request whole, as the terminal does. It only colours: the preview is indented, and remarks start with a capital.
export const requestWords = (text) =>
  highlighted(text, (line) => (line.startsWith("    ") ? lineTones[line[4]] : /^[A-Z]/.test(line) && "remark"));
