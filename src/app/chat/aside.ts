import type { TurnOutcome } from "../../agent/loop.ts";
import { oneLine } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { Chat } from "./chat.ts";
import { typedPrompt } from "./mentions.ts";

const BRIEF = `What follows is a side question. Answer it alone, and do not go on with the work above: that continues \
elsewhere. Only tools that read will run.`;

/** Answers in a fork of the whole context. The chat's own run and conversation are not touched. */
export async function askAside(
  chat: Chat,
  question: string,
  signal: AbortSignal,
): Promise<{ fork: Session; outcome: TurnOutcome }> {
  const { app, ui, options, permissions } = chat;
  const parent = chat.requireSession();
  const prompt = await typedPrompt(chat, question);
  const fork = app.store.fork(parent, parent.head, { name: `btw: ${oneLine(question, 55)}`, background: true });
  const side = new Chat(app, ui, { ...options, ...chat.chosen, permissions, readOnly: true });
  await side.open(fork);
  side.record({ kind: "event", event: "context", text: BRIEF });
  return { fork, outcome: await side.send(prompt, signal) };
}
