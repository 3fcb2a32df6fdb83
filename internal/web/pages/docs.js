// The API page, made from the OpenAPI document.
import { $, h, mount, redraw, badge } from "./dom.js";
import { load, loaded } from "./load.js";

let api;
const opened = new Set(); // an operation's tables are made when it is first opened

async function readDocument() {
  const response = await fetch("openapi.json");
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  api = await response.json();
  return api;
}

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
    h("td", prose(field.description),
      field.default !== undefined && field.default !== "" && ` Default: ${JSON.stringify(field.default)}.`)),
  ...rows(field.items ?? field, `${prefix}${name}${field.items ? "[]" : ""}.`),
]);

function fields(title, schema) {
  const all = schema ? rows(resolve(schema)) : [];
  return all.length > 0 && [h("h4", title), h("div.fields", { tabindex: 0 }, h("table", h("tbody", all)))];
}

const json = (body) => body?.content?.["application/json"]?.schema;

// MCP's transport refuses a request that does not name these media types.
const mcpExample = [
  `-H "Content-Type: application/json"`,
  `-H "Accept: application/json, text/event-stream"`,
  `-d '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'`,
];

function bodyExample(o) {
  if (o.operationId === "mcp") return mcpExample;
  if (!o.requestBody) return [];
  const required = resolve(json(o.requestBody) ?? {}).required ?? [];
  return [`-H "Content-Type: application/json"`, `-d '${JSON.stringify(Object.fromEntries(required.map((name) => [name, "…"])))}'`];
}

// example writes a path's parameters in capitals, since curl reads braces as a pattern.
function example({ path, method, o }) {
  const url = new URL(".", location).href + path.slice(1).replace(/\{(\w+)\}/g, (_, name) => name.toUpperCase());
  const start = method === "get" ? `curl ${url}` : `curl -X ${method.toUpperCase()} ${url}`;
  return [start, o["x-role"] && `-H "Authorization: Bearer $GUARDIAN_TOKEN"`, ...bodyExample(o)].filter(Boolean).join(" \\\n  ");
}

function details(operation) {
  const { path, o } = operation, inQuery = (o.parameters ?? []).filter((p) => p.in === "query");
  return h("div",
    path.startsWith("/") && h("pre", example(operation)),
    fields("Query", { properties: Object.fromEntries(inQuery.map((p) => [p.name, { ...p.schema, description: p.description }])) }),
    fields("Body", json(o.requestBody)),
    fields("Answer", json(o.responses["200"])),
    Object.entries(o["x-events"] ?? {}).map(([event, $ref]) => fields(`Event ${event}`, { $ref })));
}

function row(operation) {
  const { path, method, o } = operation, key = `${method} ${path}`;
  function ontoggle() {
    opened.add(key);
    redraw();
  }
  return h("details.row.operation", { "data-key": key, ontoggle },
    h("summary",
      h("span.what", badge(method === "get" ? "healthy" : "pending", method), h("code", path)),
      path.startsWith("/") && badge("plain", o["x-role"] ?? "no token"),
      h("span.muted.when", prose(o.summary))),
    opened.has(key) && details(operation));
}

function groups({ paths, webhooks }) {
  const all = Object.entries({ ...paths, ...webhooks })
    .flatMap(([path, item]) => Object.entries(item).map(([method, o]) => ({ path, method, o })));
  const tags = new Set(["server", ...all.map(({ o }) => o.tags[0])]);
  return [...tags].map((tag) => h("section.card", h("div.head", h("h2", tag)), all.filter(({ o }) => o.tags[0] === tag).map(row)));
}

document.addEventListener("visibilitychange", redraw); // nothing is loaded while the tab is hidden
mount($("operations"), () => loaded(load("document", 0, readDocument), groups));
