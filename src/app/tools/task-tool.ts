import { CoppiceError, describeError } from "../../core/errors.ts";
import type { FileChange } from "../../core/files.ts";
import { describeCall } from "../../core/headline.ts";
import { oneLine } from "../../core/text.ts";
import type { Tool, ToolContext, ToolOutcome } from "../../core/tool.ts";
import type { Session } from "../../store/session.ts";
import { Chat } from "../chat/chat.ts";
import { type Agent, DEFAULT_AGENT, findAgent, loadAgents } from "../config/agents.ts";

/** A subagent's subagent gets no `task` tool. */
const DEEPEST = 2;

/** The tool that runs a subagent in a child session, unless the chat is too deep for it. */
export async function taskTool(chat: Chat, orchestrator: Agent, model: string): Promise<Tool[]> {
  if ((chat.options.depth ?? 0) >= DEEPEST) return [];
  const agents = [...(await loadAgents(chat.app)).values()]
    .filter(({ problem }) => !problem)
    .map(({ name, description }) => `${name} (${description})`);
  const tool: Tool = {
    name: "task",
    description: `Hand a self-contained task to a subagent, which sees only your prompt and returns its final answer. \
Use it to keep a long search or side job out of your context. Agents: ${agents.join(", ")}.`,
    parameters: {
      type: "object",
      properties: { prompt: { type: "string" }, agent: { type: "string", description: `Default: ${DEFAULT_AGENT}` } },
      required: ["prompt"],
    },
    readOnly: false,
    prepare: async (input, context) => {
      const { prompt, agent: name } = input as Record<string, unknown>;
      if (typeof prompt !== "string" || !prompt.trim()) throw new CoppiceError("tool", "Give the task as `prompt`");
      const agent = await findAgent(chat.app, String(name || DEFAULT_AGENT));
      return { run: () => runSubagent(chat, orchestrator, { ...agent, model: agent.model ?? model }, prompt, context) };
    },
  };
  return [tool];
}

async function runSubagent(
  chat: Chat,
  orchestrator: Agent,
  agent: Agent,
  text: string,
  { signal, onOutput }: ToolContext,
): Promise<ToolOutcome> {
  const parent = chat.requireSession();
  const child = new Chat(chat.app, chat.ui, {
    ...chat.options,
    permissions: chat.permissions,
    depth: (chat.options.depth ?? 0) + 1,
    agent: agent.name,
    model: agent.model,
    // An agent that may not change anything cannot have it done by another.
    readOnly: orchestrator.tools?.every((name) => !["edit", "write", "shell", "*"].includes(name)),
    newSession: { lineage: { relation: "subtask", session: parent.id, commit: parent.head } },
  });
  child.on((event) => event.type === "tool-start" && onOutput(`${oneLine(describeCall(event.call), 200)}\n`));
  const outcome = await child.send({ text }, signal);
  const session = child.requireSession();
  const ending = outcome.error ? describeError(outcome.error) : `The subagent did not finish (${outcome.status}).`;
  return {
    text: outcome.status === "completed" ? outcome.text : `${outcome.text}\n\n${ending}`.trim(),
    failure: outcome.status === "completed" ? undefined : outcome.status === "interrupted" ? "interrupted" : "error",
    subtask: session.id,
    ...changesIn(session),
  };
}

/** What the subagent did to files, taken together, so that the orchestrator's history can restore them too. */
function changesIn({ history, head }: Session): Pick<ToolOutcome, "changes" | "notCaptured"> {
  const changes = new Map<string, FileChange>();
  const notCaptured = new Set<string>();
  for (const { commit, parents, message } of history.conversation(head)) {
    if (message.kind !== "tool") continue;
    for (const note of message.notCaptured ?? []) notCaptured.add(note);
    for (const change of history.changes(parents[0], commit)) {
      changes.set(change.path, { ...change, before: (changes.get(change.path) ?? change).before });
    }
  }
  return { changes: [...changes.values()], notCaptured: [...notCaptured] };
}
