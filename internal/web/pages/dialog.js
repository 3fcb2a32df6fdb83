// The one dialog, for whatever needs a few words or a confirmation before it is done.
import { $, h, redraw, busy } from "./dom.js";
import { steadyButton } from "./steady.js";

let shown;

// openDialog asks for some fields, each {name, label, value, required, hint}, with rows for a long text or options for a choice.
// work gets their values by name. If it throws, the dialog stays open with the error and all that was typed.
// With steady, the button that submits works only once it has stood still.
export function openDialog({ title, text, fields = [], submit, steady = false, work }) {
  shown = { title, text, fields, submit, steady, work, key: Symbol() };
  redraw();
  queueMicrotask(() => $("editor").showModal());
}

function field({ name, label, value = "", required, hint, rows, options }) {
  const common = { id: `editor-${name}`, name, required, autocomplete: "off" };
  const choice = () =>
    h("select", common, options.map(([option, words]) => h("option", { value: option, defaultSelected: option === value }, words)));
  const typed = () => h(rows ? "textarea" : "input", { ...common, rows, defaultValue: value, placeholder: hint, spellcheck: !rows });
  return h("label.field", h("span", label), options ? choice() : typed());
}

async function send(asked) {
  const form = $("editor").firstElementChild;
  if (!form.reportValidity()) return;
  try {
    await asked.work(Object.fromEntries(new FormData(form)));
    if (asked === shown) $("editor").close();
  } catch (error) {
    if (asked !== shown) throw error; // the dialog has been closed meanwhile, so a toast tells
    asked.error = error.message;
    redraw();
  }
}

function form(asked) {
  const work = () => send(asked);
  const steady = () => steadyButton({ style: "primary", type: "submit", key: "submit", subject: asked.title, label: asked.submit, work });
  const plain = () => h("button.primary", { onclick: busy(work) }, asked.submit);
  return h("form", { key: asked.key, novalidate: true, onsubmit: (event) => event.preventDefault() },
    h("h2", { id: "editor-title" }, asked.title),
    asked.text && h("div.muted", asked.text),
    asked.fields.map(field),
    h("p.bad", { id: "editor-error", role: "alert" }, asked.error),
    h("div.buttons",
      h("button", { type: "button", onclick: () => $("editor").close() }, "Cancel"),
      asked.steady ? steady() : plain()));
}

function onclose({ target }) {
  if (!target.open) shown = undefined;
  redraw();
}

export const dialog = () => h("dialog.card", { id: "editor", "aria-labelledby": "editor-title", onclose }, shown && form(shown));
