// Loads one release line of the TypeScript SDK, and nothing of the other.
const lines = {
  v1: {
    client: ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"],
    server: ["@modelcontextprotocol/sdk/server/mcp.js", "@modelcontextprotocol/sdk/server/stdio.js"],
  },
  v2: {
    client: ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"],
    server: ["@modelcontextprotocol/server", "@modelcontextprotocol/server/stdio"],
  },
};

export async function load(line, side) {
  return Object.assign({}, ...(await Promise.all(lines[line][side].map((name) => import(name)))));
}
