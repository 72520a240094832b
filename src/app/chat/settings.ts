import { settingsIn } from "../../agent/context.ts";
import { isKind, type Message } from "../../core/message.ts";
import { type Agent, loadAgents } from "../config/agents.ts";
import type { Chat } from "./chat.ts";

/** It names no agent, which is how a later process tells it from a model that an agent's own has replaced. */
export function modelChoice(model: string): Message {
  return { kind: "event", event: "settings", text: `Model ${model}`, model };
}

export function changeModel(chat: Chat, model: string): void {
  chat.chosen = { ...chat.chosen, model };
  recordAfterRun(chat, modelChoice(model));
}

export function changeAgent(chat: Chat, agent: Agent): void {
  const { model } = chat.settings;
  startWith(chat, agent);
  recordAfterRun(chat, { kind: "event", event: "settings", text: `Agent ${agent.name}`, model, agent: agent.name });
}

/** The agent's own model wins over one that was chosen before, which comes back with the next agent. */
export function startWith(chat: Chat, agent: Agent): void {
  if (agent.model) chat.displacedModel = chat.settings.model;
  chat.chosen = { agent: agent.name, model: agent.model ? undefined : chat.chosen.model };
}

/** In a resumed session, a model that was chosen over the agent's own still wins. */
export async function resumeModelChoice(chat: Chat): Promise<void> {
  const agents = await loadAgents(chat.app);
  if (chat.chosen.model || ![...agents.values()].some(({ model }) => model)) return;
  const { agent = "", model } = chat.settings;
  if (agents.get(agent)?.model && isModelChosenOver(chat, agent)) chat.chosen.model = model;
}

/** Whether the history has a choice of model since this agent took over. */
export function isModelChosenOver({ session }: Chat, agent: string): boolean {
  let isChosen = false;
  for (const entry of session?.history.walk(session.head) ?? []) {
    const settings = settingsIn([entry]);
    if (settings.agent === undefined) isChosen ||= settings.model !== undefined;
    else if (settings.agent !== agent) return false;
    else if (isChosen || (isKind(entry, "event") && entry.message.event === "settings")) return isChosen;
  }
  return isChosen;
}

/** A turn under way goes on as it began, and the change follows it. */
function recordAfterRun(chat: Chat, message: Message): void {
  const record = (): void => chat.session && chat.record(message);
  if (!chat.running) record();
  // The next turn records the settings anyway, so a failure here loses nothing.
  else chat.run(async () => record()).catch(() => {});
}
