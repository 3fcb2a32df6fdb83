// A classic script: a page on file:// may load no module.
"use strict";
{
  const html = document.documentElement;
  const root = html.dataset.root;
  const $ = (selector) => document.querySelector(selector);
  const mostResults = 12;

  // A browser may refuse storage, and the theme then lasts for one page.
  const stored = (use) => { try { return use(localStorage); } catch { return null; } };
  const theme = stored((s) => s.getItem("theme"));
  if (theme) html.dataset.theme = theme;
  html.classList.add("js");

  function switchTheme() {
    const dark = html.dataset.theme ? html.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    html.dataset.theme = dark ? "light" : "dark";
    stored((s) => s.setItem("theme", html.dataset.theme));
  }

  function showMenu(open) {
    html.classList.toggle("menu", open);
    $("#menu").setAttribute("aria-expanded", open);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  let loading;
  const index = () => loading ??= new Promise((resolve) => {
    document.head.append(element("script", { src: root + "search-index.js", onload: () => resolve(window.searchIndex) }));
  });

  // Both spellings of a tool's name match. The length is kept, so that a position holds in the original.
  const fold = (text) => text.replace(/[A-Z]/g, (c) => c.toLowerCase()).replace(/[._/]/g, " ");

  // Every word must be there. A name counts most, then a heading, and the manual comes before the reference.
  function score(entry, words) {
    const { name, title, heading, text } = entry.folded ??= {
      name: fold(entry.url.replace(/^.*\/|\.html.*$/g, "")), title: fold(entry.title), heading: fold(entry.heading), text: fold(entry.text),
    };
    const phrase = words.join(" ");
    let total = (!heading && [name, title].includes(phrase) ? 100 : 0) + (heading === phrase ? 20 : 0) + (text.includes(phrase) ? 6 : 0);
    for (const word of words) {
      const named = name.includes(word) || title.includes(word);
      const points = (named ? (heading ? 2 : 10) : 0) + (heading.includes(word) ? 8 : 0) + Math.min(text.split(word).length - 1, 3);
      if (!points) return 0;
      total += points;
    }
    return total + (entry.url.startsWith("reference/") ? 0 : 3);
  }

  function excerpt({ text, folded }, words) {
    const word = [words.join(" "), ...words].find((w) => folded.text.includes(w));
    if (!word) return [text.slice(0, 140)];
    const at = folded.text.indexOf(word), end = at + word.length, from = Math.max(0, at - 40);
    return [(from ? "…" : "") + text.slice(from, at), element("mark", {}, text.slice(at, end)), text.slice(end, end + 100)];
  }

  async function search() {
    const entries = await index();
    const words = fold($("#search").value).split(/\s+/).filter(Boolean);
    $("#results").hidden = !words.length;
    if (!words.length) return;
    const found = entries.map((entry) => ({ entry, points: score(entry, words) })).filter((f) => f.points).sort((a, b) => b.points - a.points);
    $("#count").textContent = found.length > mostResults ? `The best ${mostResults} of ${found.length}` : `${found.length || "Nothing"} found`;
    $("#results ol").replaceChildren(...found.slice(0, mostResults).map(({ entry }) => element("li", {}, element("a", { href: root + entry.url },
      element("b", {}, [entry.title, entry.heading].filter(Boolean).join(" › ")), element("span", {}, ...excerpt(entry, words))))));
  }

  function onKey(event) {
    const stops = [$("#search"), ...($("#results").hidden ? [] : document.querySelectorAll("#results a"))];
    const at = stops.indexOf(document.activeElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && at !== 0 && !event.ctrlKey && !event.metaKey) stops[0].focus();
    else if (step && at >= 0) stops.at((at + step) % stops.length).focus();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (event.key === "Escape") {
      if (at > 0) stops[0].focus();
      $("#results").hidden = true;
      showMenu(false);
    } else return;
    event.preventDefault();
  }

  addEventListener("DOMContentLoaded", () => {
    $("#theme").onclick = switchTheme;
    $("#menu").onclick = () => showMenu(!html.classList.contains("menu"));
    $("#search").oninput = search;
    $("#search").onfocus = index;
    addEventListener("keydown", onKey);
    addEventListener("click", (event) => {
      if (event.target === $("#search")) search();
      else $("#results").hidden = true;
      if (event.target.closest("#results a")) showMenu(false);
    });
    const here = $("#pages [aria-current]");
    if (here && here.offsetTop > innerHeight - 120) $("#pages").scrollTop = here.offsetTop - innerHeight / 2;
  });
}
