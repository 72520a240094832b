import type { Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import { describeError } from "../../core/errors.ts";
import type { Tool } from "../../core/tool.ts";
import type { WorkspaceOptions } from "../../workspace/index.ts";
import { mask } from "../../workspace/secrets.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import { McpConnection, type McpServerSettings } from "./mcp-connection.ts";
import { mcpTool } from "./mcp-tool.ts";

const WAIT_SECONDS = 3;

interface Server {
  connection: McpConnection;
  /** Settles when the tools are known, the server has failed, or it has had its time. */
  waited?: Promise<unknown>;
  /** Set by a failure to start. The next turn tries again, but does not wait. */
  retry?: () => Promise<void>;
  tools?: ListedTool[];
  problem?: string;
  reported?: string;
}

/** Shared by all chats of an app, and keyed by the settings, so that a change takes effect. */
const running = new WeakMap<App, Map<string, Server>>();

/** The tools of the servers that are up. One that is slow joins a later turn; one that is dead gets a notice. */
export async function mcpTools(
  chat: Chat,
  servers: Record<string, McpServerSettings>,
  options: WorkspaceOptions,
): Promise<Tool[]> {
  const perServer = Object.entries(servers).map(async ([name, settings]) => {
    const server = started(chat.app, name, settings);
    void server.retry?.();
    await server.waited;
    const { tools, problem = "is still starting" } = server;
    if (tools) return tools.map((tool) => mcpTool(name, tool, server.connection, options));
    if (server.reported !== problem)
      chat.ui.notice(`Going on without the MCP server ${name}, which ${mask(options, problem)}`, "warning");
    server.reported = problem;
    return [];
  });
  return (await Promise.all(perServer)).flat();
}

function started(app: App, name: string, settings: McpServerSettings): Server {
  const servers = running.get(app) ?? new Map<string, Server>();
  const key = JSON.stringify([name, settings]);
  const known = servers.get(key);
  if (known) return known;

  const connection = new McpConnection(settings, app.workspace, () => void list());
  const server: Server = { connection };
  const list = async (): Promise<void> => {
    server.retry = undefined;
    try {
      server.tools = await connection.listTools();
    } catch (error) {
      server.problem = `failed: ${describeError(error)}`;
      server.retry = list;
    }
  };
  const patience = new Promise((resolve) => setTimeout(resolve, (settings.waitSeconds ?? WAIT_SECONDS) * 1000).unref());
  server.waited = Promise.race([list(), patience]);
  running.set(app, servers.set(key, server));
  app.onClose(() => connection.close());
  return server;
}
