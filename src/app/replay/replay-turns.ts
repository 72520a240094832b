import type { TurnOutcome } from "../../agent/loop.ts";
import { describeError } from "../../core/errors.ts";
import { describeCall } from "../../core/headline.ts";
import { type Entry, isKind } from "../../core/message.ts";
import { oneLine } from "../../core/text.ts";
import { readFileState, runCommand, writeFileStates } from "../../workspace/index.ts";
import { applyChange } from "../../workspace/merge.ts";
import type { Chat } from "../chat/chat.ts";
import { compactNow } from "../chat/compaction.ts";
import { defaultModelName, recordedModel } from "../chat/models.ts";
import { DEFAULT_AGENT, loadAgents } from "../config/agents.ts";
import { workspaceOptions } from "../tools/toolset.ts";
import type { Interlude, ReplayPlan } from "./replay-plan.ts";

export interface ReplayOutcome {
  /** Of the last turn that ran. */
  outcome: TurnOutcome["status"];
  error?: string;
}

/**
 * Does again, in order, what the original's user did: prompts, edits, approvals, compactions and resets. Their own
 * commands are not run again: the model is shown the same output, and their effects come with the edits.
 */
export async function replayTurns(
  chat: Chat,
  plan: ReplayPlan,
  scratch: string,
  signal: AbortSignal,
): Promise<ReplayOutcome> {
  const { app, ui, options } = chat;
  const { conversation } = plan;
  const agents = await loadAgents(app);
  const known = (agent: string | undefined): string | undefined => (agent && agents.has(agent) ? agent : undefined);
  const total = conversation.filter((entry) => isKind(entry, "user")).length;
  const unavailable = new Set<string>();
  let number = 0;
  let last: TurnOutcome = { status: "completed", text: "" };
  chat.on((event) => {
    if (event.type === "tool-start") ui.progress(`${number}/${total} ${oneLine(describeCall(event.call), 60)}`);
    else if (event.type === "retry") ui.progress(`${number}/${total} retrying: ${oneLine(event.reason, 60)}`);
  });

  for (const [at, entry] of conversation.entries()) {
    if (signal.aborted) return { outcome: "interrupted" };
    const { time: _, source, ...message } = entry.message;
    if (message.kind === "user" || message.kind === "approval") {
      const reply = replyTo(conversation, at);
      const model = options.model ?? (await modelHere(chat, reply?.source ? undefined : reply?.model, unavailable));
      chat.chosen.model = model ?? chat.chosen.model;
      if (message.kind === "user") {
        ui.notice(`Prompt ${++number} of ${total}: ${oneLine(message.text, 70)}`);
        await applyInterlude(chat, plan.interludes.get(entry.commit), scratch, signal);
        const { text, attachments, seen } = message;
        if (!text.trim() && !attachments?.length) continue;
        const agent = source ? undefined : known(message.agent);
        last = await chat.send({ text, attachments, seen, agent, model: agent && model }, signal);
      } else if (chat.session) {
        await applyInterlude(chat, plan.interludes.get(entry.commit), scratch, signal);
        chat.chosen.agent = known(message.agent) ?? DEFAULT_AGENT;
        chat.record({ kind: "approval", text: message.text, ...chat.settings });
        if (reply) last = await chat.send(undefined, signal);
      }
      // A check that still fails is a result to compare; after any other failure, more prompts would be wasted.
      if (last.status === "interrupted" || (last.error && last.error.code !== "tool")) break;
    } else if (source) continue;
    else if (message.kind === "event" && message.event === "shell") {
      await chat.ensureSession(message.text);
      chat.record({ ...message, notCaptured: undefined });
    } else if (message.kind === "event") chat.chosen.agent = known(message.agent) ?? chat.chosen.agent;
    else if (message.kind === "checkpoint" && message.reason !== "auto" && chat.session) {
      if (message.reason === "reset")
        chat.record({ kind: "checkpoint", reason: "reset", text: message.text, ...chat.settings });
      else await compactNow(chat, undefined, signal).catch((error) => ui.notice(describeError(error), "warning"));
    }
  }
  ui.progress(undefined);
  return { outcome: last.status, error: last.error && describeError(last.error) };
}

function replyTo(conversation: Entry[], at: number): { model?: string; source?: string } | undefined {
  for (let next = at + 1; next < conversation.length; next++) {
    const message = conversation[next]?.message;
    if (message?.kind === "assistant") return message;
    if (message?.kind === "user") break;
  }
  return undefined;
}

/** The original's model, if this machine knows its provider. */
async function modelHere(
  { app, ui }: Chat,
  name: string | undefined,
  unavailable: Set<string>,
): Promise<string | undefined> {
  if (!name || unavailable.has(name)) return undefined;
  const fallback = await defaultModelName(app);
  try {
    return (await recordedModel(app, name, fallback)).name;
  } catch (error) {
    if (!fallback) throw error;
    unavailable.add(name);
    ui.notice(`The original used ${name}; replaying with ${fallback}. ${describeError(error)}`, "warning");
    return fallback;
  }
}

async function applyInterlude(
  chat: Chat,
  interlude: Interlude | undefined,
  scratch: string,
  signal: AbortSignal,
): Promise<void> {
  if (!interlude) return;
  const workspace = await workspaceOptions(chat);
  const { root, env } = workspace;
  // Deletions come first, to make room.
  for (const edit of interlude.edits.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after)))) {
    try {
      const { content, clashed } = await applyChange(readFileState(root, edit.path), edit, scratch, env);
      writeFileStates(root, [{ path: edit.path, content }]);
      if (clashed)
        chat.ui.notice(`Your edit to ${edit.path} clashes with the replay's work; yours was taken.`, "warning");
    } catch (error) {
      chat.ui.notice(`Your edit to ${edit.path} is missing from the replay: ${describeError(error)}`, "warning");
    }
  }
  // Confined like any command, since the repository's config is in the replayed model's hands.
  if (interlude.movedTo) await runCommand(workspace, `git reset -q ${interlude.movedTo} --`, { signal, onOutput() {} });
}
