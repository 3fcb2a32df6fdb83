// Where alerts go, whether they arrive, and what is silenced.
import { h, card, dot, age, busy, redraw } from "./dom.js";
import { isSupervisor, post, onHost } from "./api.js";
import { silenceRow, silenceHostButton } from "./silences.js";
import { milliseconds } from "./words.js";

let tested = []; // how each endpoint took the latest test alert

const sendTest = busy(async () => {
  tested = [];
  redraw();
  tested = (await post(onHost("api/alerts/test"))).endpoints;
  redraw();
});

function standing(d) {
  if (d.error) return ["critical", "failing", `Failing: ${d.error}`];
  return d.deliveredAt ? ["healthy", "working", ["Last delivery ", age(d.deliveredAt), " ago"]] : ["plain", "untried", "Nothing sent yet"];
}

const testResult = (test) => (test.delivered
  ? h("p.tested.good", `The test alert was delivered in ${milliseconds(test.milliseconds)}.`)
  : h("p.tested.bad", `The test alert was not delivered: ${test.error}`));

function endpoint(d) {
  const [tone, state, words] = standing(d), test = tested.find((t) => t.name === d.name);
  return h("div.row", { key: d.name },
    h("span.what", dot(tone, state), h("span.name", d.name),
      h("span.muted", words, d.waiting > 0 && ` · ${d.waiting} waiting`, d.dropped > 0 && ` · ${d.dropped} given up`)),
    h("div", { role: "status" }, test && testResult(test)));
}

export function alertsCard(o) {
  const extras = isSupervisor() && o.deliveries.length > 0 && h("div.controls",
    silenceHostButton(o),
    h("button.small", { id: "test-alert", type: "button", onclick: sendTest }, "Send a test alert"));
  const none = h("p.empty", "Nobody is told when something breaks. Add an endpoint under ", h("code", "alerts"), " in the config.");
  return card({ id: "alerts", title: "Alerts", extras }, o.deliveries.length > 0 ? o.deliveries.map(endpoint) : none,
    o.muted?.map(silenceRow));
}
