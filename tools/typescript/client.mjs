// Usage: node client.mjs v1|v2 COMMAND [ARG...]
// Lists a server's tools, calls each that needs no argument, and prints {name: status}. The SDK throws if a result breaks its output schema.
import { load } from "./sdk.mjs";

const [line, command, ...args] = process.argv.slice(2);
const { Client, StdioClientTransport } = await load(line, "client");

// v1 opens with initialize. v2 is held to the protocol revision that has no handshake.
const options = line === "v2" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "guardian-test", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const statuses = {};
for (const tool of (await client.listTools()).tools) {
  if (!tool.outputSchema) throw new Error(`${tool.name} has no output schema`);
  if (tool.inputSchema.required?.length) continue;
  const result = await client.callTool({ name: tool.name });
  statuses[tool.name] = result.isError ? result.content[0].text : (result.structuredContent.status ?? "");
}
await client.close();
console.log(JSON.stringify(statuses));
