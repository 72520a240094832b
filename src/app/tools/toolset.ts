import { CoppiceError } from "../../core/errors.ts";
import type { Tool } from "../../core/tool.ts";
import { configuredKeys, headerSecrets } from "../../providers/index.ts";
import { sandboxWorks, type WorkspaceOptions, workspaceTools } from "../../workspace/index.ts";
import type { Chat } from "../chat/chat.ts";
import { denies } from "../chat/permissions.ts";
import type { Agent } from "../config/agents.ts";
import { recallTool } from "./recall-tool.ts";
import { taskTool } from "./task-tool.ts";

/** Long, and no path or URL: masking a password such as `postgres` would garble the project's own text. */
const SERVER_KEY = /^(?![/~.]|\w+:\/\/).{16,}$/s;

/** The tools of one turn, in a fixed order. */
export async function toolsFor(chat: Chat, agent: Agent, model: string): Promise<Tool[]> {
  const options = await workspaceOptions(chat);
  const all = [...workspaceTools(options), recallTool(chat), ...(await taskTool(chat, agent, model))];
  const servers = { ...chat.options.mcpServers, ...(await chat.app.config()).mcpServers };
  // A replay must have no side effects, and no sandbox holds a server.
  const wantsServers = !chat.options.root && (agent.tools?.some((pattern) => /^mcp|^\*/.test(pattern)) ?? true);
  if (wantsServers && Object.keys(servers).length > 0) {
    all.push(...(await (await import("./mcp-servers.ts")).mcpTools(chat, servers, options)));
  }
  const offered = all.filter(({ name }) => agent.tools?.some((pattern) => isNamedBy(pattern, name)) ?? true);
  return chat.options.readOnly ? offered.map((tool) => (tool.readOnly ? tool : refusing(tool))) : offered;
}

export async function workspaceOptions({ app, options }: Chat): Promise<WorkspaceOptions> {
  const config = await app.config();
  const sandbox = options.sandbox ?? (config.sandbox ? {} : undefined);
  if (sandbox && !options.askEveryCommand && !(await sandboxWorks())) {
    throw new CoppiceError("config", "The sandbox does not work on this machine", {
      hint: "On Linux, install bubblewrap and allow user namespaces; or go without the sandbox.",
    });
  }
  const { variables, values } = configuredKeys(config, app.env);
  const servers = [options, config].flatMap(({ mcpServers = {} }) => Object.values(mcpServers));
  const serverKeys = servers
    .flatMap(({ headers, env }) => headerSecrets({ ...headers, ...env }))
    .filter((value) => SERVER_KEY.test(value));
  return {
    root: options.root ?? app.workspace,
    env: app.env,
    secrets: { variables, values: [...values, ...serverKeys] },
    isGuarded: (target) => config.permissions?.deny?.some((rule) => denies(rule, { action: "read", target })) ?? false,
    shellTimeoutSeconds: config.shellTimeoutSeconds,
    sandbox,
  };
}

function isNamedBy(pattern: string, name: string): boolean {
  return pattern.endsWith("*") ? name.toLowerCase().startsWith(pattern.slice(0, -1)) : name.toLowerCase() === pattern;
}

function refusing(tool: Tool): Tool {
  const refusal = new CoppiceError("denied", `${tool.name} is not available here: only tools that read are`);
  return { ...tool, prepare: () => Promise.reject(refusal) };
}
