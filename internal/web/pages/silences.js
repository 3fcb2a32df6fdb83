// Silences hold back alerts for a while. The finding stays, and so does the verdict.
import { h, busy, toast, dayAndTime, inWords } from "./dom.js";
import { session, isSupervisor, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { titleOf } from "./words.js";

const lengths = [["15m", "15 minutes"], ["1h", "1 hour"], ["4h", "4 hours"], ["24h", "1 day"], ["168h", "7 days"]];

const askToSilence = (title, what) => openDialog({
  title: `Silence ${title}`,
  text: "No alert is sent about it meanwhile. It stays on the dashboard, and in the verdict.",
  fields: [{ name: "for", label: "For", value: "1h", options: lengths }, { name: "reason", label: "Reason", required: true }],
  submit: "Silence",
  async work(answers) {
    const silence = await post("api/silences", { host: session.host ?? undefined, ...what, ...answers });
    toast(`Silenced until ${dayAndTime(silence.until)}.`);
  },
});

export const silenceButton = ({ subject, kind }) => h("button.small.silence", {
  type: "button", onclick: () => askToSilence(titleOf(subject), { subject: subject.name, kind }),
}, "Silence…");

export const silenceHostButton = (o) => h("button.small", {
  id: "silence-host", type: "button", onclick: () => askToSilence(`all of ${o.host}`, { subject: "*" }),
}, "Silence all…");

async function end(silence) {
  await post(`api/silences/${encodeURIComponent(silence.id)}/end`);
  toast("The silence has ended.");
}

export const silenceRow = (s) => h("div.row.silenced", { key: s.id },
  h("div.line",
    h("span.what",
      h("span.name", s.subject === "*" ? "The whole host" : s.subject),
      h("span.kind", s.kind && `${inWords(s.kind)}, `, `silenced until ${dayAndTime(s.until)}`)),
    isSupervisor() && h("button.small", { type: "button", onclick: busy(() => end(s)) }, "End now")),
  h("p.muted", `${s.reason} · by ${s.who}`));
