// A small MCP server made with the protocol's own SDK. Run directly, it serves on stdio.
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";

export function testServer() {
  const server = new McpServer({ name: "test", version: "1" });
  const say = (text) => ({ content: [{ type: "text", text }] });
  server.registerTool("add", { inputSchema: { a: z.number(), b: z.number() } }, ({ a, b }) => say(String(a + b)));
  server.registerTool("environment", {}, () => say(Object.keys(process.env).join()));
  server.registerTool("hang", {}, () => new Promise(() => {}));
  server.registerTool("crash", {}, () => process.exit(1));
  server.registerTool("odd.name", {}, () => say("x".repeat(100_000)));
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await testServer().connect(new StdioServerTransport());
