import { settingsIn, systemPromptIn } from "../../agent/context.ts";
import type { TurnHost } from "../../agent/host.ts";
import { runLoop, type TurnOutcome } from "../../agent/loop.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Message, Settings } from "../../core/message.ts";
import { gitPosition } from "../../workspace/index.ts";
import { type Agent, DEFAULT_AGENT, findAgent, loadAgents } from "../config/agents.ts";
import { withSnapshot } from "../replay/snapshots.ts";
import { toolsFor } from "../tools/toolset.ts";
import type { Chat, Prompt } from "./chat.ts";
import { AutoCompaction } from "./compaction.ts";
import { modelFor, namedModel } from "./models.ts";
import { isModelChosenOver, modelChoice, resumeModelChoice } from "./settings.ts";
import { systemPrompt } from "./system-prompt.ts";

const MAX_STEPS = 500;

/** The agent for future turns. */
export async function activeAgent(chat: Chat): Promise<Agent> {
  const { agent: recorded } = chat.settings;
  const fallback = (await chat.app.config()).agent ?? DEFAULT_AGENT;
  if (recorded && !chat.chosen.agent && !(await loadAgents(chat.app)).has(recorded)) {
    chat.ui.notice(`This session's agent ${recorded} is not defined here; going on with ${fallback}.`, "warning");
    chat.chosen.agent = fallback;
  }
  await resumeModelChoice(chat);
  return findAgent(chat.app, chat.settings.agent ?? fallback);
}

/** One turn: the prompt is on disk before the model is called. */
export async function runTurn(chat: Chat, prompt: Prompt | undefined, signal: AbortSignal): Promise<TurnOutcome> {
  const { app } = chat;
  if (prompt && !prompt.text.trim() && !prompt.attachments?.length)
    throw new CoppiceError("usage", "The prompt is empty");
  const config = await app.config();
  if (!chat.session && !chat.options.depth && !app.project.trusted) {
    chat.ui.notice("This project's .coppice settings are ignored until you trust them: `coppice trust`.", "warning");
  }
  const standing = await activeAgent(chat);
  const routed = prompt ? prompt.agent : routeOfLastPrompt(chat);
  const agent = routed ? await findAgent(app, routed) : standing;
  const oneOff = prompt?.model ?? (agent.name === standing.name ? undefined : agent.model);
  const model = oneOff ? await namedModel(app, oneOff) : await modelFor(chat, agent);
  const began = { ...chat.chosen };
  const system = systemPrompt(agent, chat.options.root ?? app.workspace);
  const [tools, asked] = await Promise.all([
    toolsFor(chat, agent, model.name),
    prompt ? promptMessage(chat, prompt) : [],
  ]);

  // An agent's own model is not the session's: it must not stay after a change of agent.
  const isSessionModel = !oneOff && (chat.chosen.model || !agent.model);
  const settings = { agent: standing.name, model: isSessionModel ? model.name : chat.settings.model };
  const opening = settingsMessage(chat, system, settings);
  const isOverOwn = isSessionModel && standing.model && standing.model !== chat.chosen.model;
  if (isOverOwn && (opening.length > 0 || !isModelChosenOver(chat, standing.name)))
    opening.push(modelChoice(model.name));
  opening.push(...[asked].flat());
  const isNew = !chat.session;
  const session = await chat.ensureSession(prompt?.text ?? "", opening);

  const compaction = new AutoCompaction(chat, model, signal);
  const host: TurnHost = {
    model,
    agent: agent.name,
    system,
    tools,
    signal,
    maxSteps: config.maxSteps ?? MAX_STEPS,
    context: () => chat.context(),
    record: (message, changes) => chat.record(message, changes),
    permit: (request) => chat.permissions.decide(request, signal),
    emit: (event) => chat.emit(event),
    shrink: () => compaction.afterOverflow(),
    async beforeRequest() {
      // A prompt joins this turn only if a turn of its own would have the same agent and model.
      const { chosen } = chat;
      const isUnchanged = chosen.agent === began.agent && chosen.model === began.model;
      if (isUnchanged && !oneOff && agent.name === standing.name) await takeSteering(chat, signal);
      await compaction.ifNearlyFull();
    },
  };
  const outcome = await chat.inTurn(async () => {
    if (!isNew) for (const message of opening) chat.record(message);
    chat.emit({ type: "turn-start", model: model.name, agent: agent.name });
    return withSnapshot(chat, host, async (host) => {
      // A subagent's work is verified with its orchestrator's, and one that only reads could mend nothing.
      if (!config.verify || chat.options.depth || chat.options.readOnly || tools.every((tool) => tool.readOnly))
        return runLoop(host);
      return (await import("./verify.ts")).runVerified(chat, host, config.verify);
    });
  });
  chat.emit({ type: "turn-end", outcome });
  if (agent.name === "plan" && outcome.status === "completed" && !chat.options.readOnly && !chat.options.depth) {
    chat.ui.notice("To accept this design and hand it to the build agent: /approve, or `coppice approve`.");
  }
  session.tidy();
  return outcome;
}

/** A retry goes to the agent that the prompt was for. */
function routeOfLastPrompt({ session }: Chat): string | undefined {
  for (const { message } of session?.history.walk(session.head) ?? []) {
    if (message.kind === "approval") break;
    if (message.kind === "user") return message.agent;
  }
  return undefined;
}

async function promptMessage({ app, options }: Chat, { text, attachments, seen, agent }: Prompt): Promise<Message> {
  const { commit, branch } = await gitPosition(options.root ?? app.workspace, app.env);
  const author = (await app.config()).author ?? app.env.GIT_AUTHOR_NAME ?? app.env.USER ?? app.env.USERNAME;
  return { kind: "user", text, attachments, seen, agent, author, workspaceCommit: commit, workspaceBranch: branch };
}

/** Says what is in force, if the history does not say so already. */
function settingsMessage(chat: Chat, system: string, settings: Settings): Message[] {
  const text = `Agent ${settings.agent}${settings.model ? `, model ${settings.model}` : ""}`;
  if (systemPromptIn(chat.context()) !== system) {
    const attachments = [{ name: "system prompt", mime: "text/plain", data: Buffer.from(system) }];
    return [{ kind: "event", event: "system", text: `System prompt. ${text}`, attachments, ...settings }];
  }
  const recorded = settingsIn(chat.context());
  const isSame = recorded.agent === settings.agent && recorded.model === settings.model;
  return isSame ? [] : [{ kind: "event", event: "settings", text, ...settings }];
}

/** A prompt for another agent or model needs a turn of its own, so it waits, as do those behind it. */
async function takeSteering(chat: Chat, signal: AbortSignal): Promise<void> {
  for (let next = chat.steering[0]; next && !next.agent && !next.model && !signal.aborted; next = chat.steering[0]) {
    const message = await promptMessage(chat, next);
    // It may have gone back to the editor meanwhile.
    if (chat.steering[0] !== next) return;
    chat.record(message);
    chat.steering.shift();
  }
}
