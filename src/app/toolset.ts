import { CoppiceError } from "../core/errors.ts";
import type { Tool } from "../core/tool.ts";
import { configuredKeys } from "../providers/index.ts";
import { sandboxWorks, type WorkspaceOptions, workspaceTools } from "../workspace/index.ts";
import type { Agent } from "./agents.ts";
import type { Chat } from "./chat.ts";
import { recallTool } from "./recall-tool.ts";
import { taskTool } from "./task-tool.ts";

/** The tools of one turn, in a fixed order. */
export async function toolsFor(chat: Chat, agent: Agent): Promise<Tool[]> {
  const options = await workspaceOptions(chat);
  const all = [...workspaceTools(options), recallTool(chat), ...(await taskTool(chat, agent))];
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
  return {
    root: options.root ?? app.workspace,
    env: app.env,
    secrets: configuredKeys(config, app.env),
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
