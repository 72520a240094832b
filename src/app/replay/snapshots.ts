import type { TurnHost } from "../../agent/host.ts";
import { describeError } from "../../core/errors.ts";
import { type Entry, isKind } from "../../core/message.ts";
import type { Tool } from "../../core/tool.ts";
import { findRepository, gitPosition } from "../../workspace/repository.ts";
import type { Chat } from "../chat/chat.ts";

/**
 * Runs a turn while the workspace's uncommitted changes are recorded for the prompt or approval at the head, which is
 * what replay and restore start from. The model is not kept waiting; a tool that may change files is.
 */
export async function withSnapshot<T>(chat: Chat, host: TurnHost, run: (host: TurnHost) => Promise<T>): Promise<T> {
  const { app, options } = chat;
  const root = options.root ?? app.workspace;
  // The builder's system prompt is recorded after the approval.
  const prompt = chat.context().findLast(({ message }) => message.kind !== "event" || message.event !== "system");
  const startsTurn = prompt?.message.kind === "user" || prompt?.message.kind === "approval";
  if (!startsTurn || !app.saves || options.depth || options.readOnly || !findRepository(root)) {
    return run(host);
  }
  const recorded = record(chat, root, prompt).catch((error) =>
    chat.ui.notice(`A replay of this turn will lack your uncommitted changes. ${describeError(error)}`, "warning"),
  );
  const waiting = (tool: Tool): Tool =>
    tool.readOnly ? tool : { ...tool, prepare: (input, context) => recorded.then(() => tool.prepare(input, context)) };
  return run({ ...host, tools: host.tools.map(waiting) }).finally(() => recorded);
}

async function record(chat: Chat, root: string, { commit, message }: Entry): Promise<void> {
  if (message.kind === "approval") {
    // An approval names no commit of the workspace, so its snapshot is taken to go on top of the last prompt's.
    const asked = chat.context().findLast((entry) => isKind(entry, "user"));
    if (!asked || asked.message.workspaceCommit !== (await gitPosition(root, chat.app.env)).commit) return;
  }
  const snapshot = await (await import("../../workspace/snapshot.ts")).takeSnapshot(root, chat.app.env);
  if (snapshot) (await import("../../store/snapshots.ts")).saveSnapshot(chat.requireSession(), commit, snapshot);
}
