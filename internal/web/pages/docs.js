import { $, h, badge } from "./dom.js";

const api = await (await fetch("openapi.json")).json();
const resolve = (schema) => (schema.$ref ? api.components.schemas[schema.$ref.split("/").pop()] : schema);

const prose = (text = "") => text.split("`").map((part, i) => (i % 2 ? h("code", part) : part));

function typeOf(schema) {
  if (schema.enum && schema.enum.length <= 10) return schema.enum.map(String).join(" | ");
  return schema.items ? `list of ${typeOf(schema.items)}` : [schema.type].flat().join(" or ");
}

const rows = (schema, prefix = "") => Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
  h("tr",
    h("th", { scope: "row" }, h("code", prefix + name), !schema.required?.includes(name) && h("span.tag", "optional")),
    h("td", typeOf(field)),
    h("td", prose(field.description), field.default !== undefined && field.default !== "" && ` Default: ${JSON.stringify(field.default)}.`)),
  ...rows(field.items ?? field, `${prefix}${name}${field.items ? "[]" : ""}.`),
]);

function fields(title, schema) {
  const all = schema ? rows(resolve(schema)) : [];
  return all.length > 0 && [h("h4", title), h("div.fields", { tabindex: 0 }, h("table", h("tbody", all)))];
}

function details(path, method, o) {
  const json = (body) => body?.content?.["application/json"]?.schema;
  const query = Object.fromEntries((o.parameters ?? []).filter((p) => p.in === "query").map((p) => [p.name, { ...p.schema, description: p.description }]));
  const example = Object.fromEntries((json(o.requestBody)?.required ?? []).map((name) => [name, "…"]));
  const curl = ["curl", method !== "get" && `-X ${method.toUpperCase()}`, o["x-role"] && `-H "Authorization: Bearer $GUARDIAN_TOKEN"`,
    o.requestBody && `-d '${JSON.stringify(example)}'`, new URL(".", location).href + path.slice(1)];
  return [
    path.startsWith("/") && h("pre", curl.filter(Boolean).join(" ")),
    fields("Query", { properties: query }),
    fields("Body", json(o.requestBody)),
    fields("Answer", json(o.responses["200"])),
    Object.entries(o["x-events"] ?? {}).map(([event, $ref]) => fields(`Event ${event}`, { $ref })),
  ];
}

const groups = new Map([["server", []]]);
for (const [path, item] of Object.entries({ ...api.paths, ...api.webhooks })) {
  for (const [method, o] of Object.entries(item)) {
    const row = h("details.row.operation", h("summary",
      h("span.what", badge(method === "get" ? "healthy" : "pending", method), h("code", path)),
      path.startsWith("/") && badge("plain", o["x-role"] ?? "no token"), h("span.muted.when", prose(o.summary))));
    row.addEventListener("toggle", () => row.append(h("div", details(path, method, o))), { once: true });
    groups.set(o.tags[0], [...(groups.get(o.tags[0]) ?? []), row]);
  }
}
$("api").append(...[...groups].map(([tag, operations]) => h("section.card", h("div.head", h("h2", tag)), operations)));
