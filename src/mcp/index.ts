import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { listForAgent, readForAgent, searchForAgent } from "../app/history/consult.ts";
import { VERSION } from "../app/version.ts";
import type { FrontEnds } from "../commands/command.ts";

const annotations = { readOnlyHint: true, openWorldHint: false };
const limit = z.number().int().min(1).max(200).default(20);

const asResult = (value: unknown): CallToolResult => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

export const serveMcp: FrontEnds["mcp"] = async ({ app, signal }) => {
  const server = new McpServer({ name: "coppice", version: VERSION });
  server.registerTool(
    "search",
    {
      description: "Find words, a phrase or a path in this workspace's past agent sessions, newest first.",
      inputSchema: { query: z.string(), limit },
      annotations,
    },
    async (input) => asResult(await searchForAgent(app, input.query, input.limit)),
  );
  server.registerTool(
    "list_sessions",
    { description: "List this workspace's agent sessions, newest first.", inputSchema: { limit }, annotations },
    (input) => asResult(listForAgent(app, input.limit)),
  );
  server.registerTool(
    "read_session",
    {
      description:
        "Read the messages of a session up to a commit, by default the last. Pass `earlier` of the result as " +
        "`commit` to read further back, and `offset` to read on in a message that was cut.",
      inputSchema: {
        session: z.string(),
        commit: z.string().optional(),
        offset: z.number().int().min(0).default(0),
        limit,
      },
      annotations,
    },
    (input) => asResult(readForAgent(app, input)),
  );
  const ended = Promise.race([once(process.stdin, "end"), once(signal, "abort")]);
  await server.connect(new StdioServerTransport());
  await ended;
  // Closing would drop the answers to requests that came just before the input ended.
  if (signal.aborted) await server.close();
};
