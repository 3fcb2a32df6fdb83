// Usage: node server.mjs v1|v2
// The least that a server on the TypeScript SDK can be: one typed tool that does no work.
import { z } from "zod";
import { load } from "./sdk.mjs";

const { McpServer, StdioServerTransport } = await load(process.argv[2], "server");
const server = new McpServer({ name: "typescript", version: "1" });
const answer = { status: "OK" };
server.registerTool(
  "status",
  { description: "Answers at once.", inputSchema: z.object({}), outputSchema: z.object({ status: z.string() }) },
  async () => ({ content: [{ type: "text", text: JSON.stringify(answer) }], structuredContent: answer }),
);
await server.connect(new StdioServerTransport());
