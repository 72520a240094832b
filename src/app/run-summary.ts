import type { TurnOutcome } from "../agent/loop.ts";
import type { Entry, Message, Usage } from "../core/message.ts";
import type { Store } from "../store/store.ts";

const FIGURES = ["inputTokens", "outputTokens", "cachedTokens", "cost", "durationMs"] as const;
export type Figure = (typeof FIGURES)[number];

/** A conversation in numbers. Null is a figure that was not recorded, or not for every message. */
export interface RunSummary extends Record<Figure, number | null> {
  models: string[];
  prompts: number;
  /** The model's replies. This and `toolCalls` leave out subagents' own; tokens, cost and time include them. */
  agentTurns: number;
  toolCalls: number;
  subagents: number;
  /** For a figure that is null because only some messages have it, the sum of those. */
  atLeast: Partial<Record<Figure, number>>;
  verifyFailures: number | null;
  /** Of the last turn. */
  outcome: TurnOutcome["status"] | null;
}

export function summariseRun(store: Store, conversation: Entry[]): RunSummary {
  const messages = conversation.map(({ message }) => message);
  const replies = messages.filter((message) => message.kind === "assistant");
  const subagents = new Set<string>();
  const spent = spending(store, messages, subagents);
  const times = messages.flatMap((message) => {
    if (message.kind === "assistant") return [message.durationMs];
    // A call that was refused never ran.
    return message.kind === "tool" ? [message.durationMs ?? (message.failure && !message.source ? 0 : undefined)] : [];
  });
  const parts: Record<Figure, (number | undefined)[]> = {
    inputTokens: spent.map(({ usage }) => usage?.input),
    outputTokens: spent.map(({ usage }) => usage?.output),
    cachedTokens: spent.map(({ usage }) => usage?.cached),
    cost: spent.map(({ cost }) => cost),
    durationMs: times,
  };
  const figures = {} as Record<Figure, number | null>;
  const atLeast: RunSummary["atLeast"] = {};
  for (const figure of FIGURES) {
    const known = parts[figure].filter((part) => part !== undefined);
    const sum = known.reduce((a, b) => a + b, 0);
    figures[figure] = known.length > 0 && known.length === parts[figure].length ? sum : null;
    if (figures[figure] === null && sum > 0) atLeast[figure] = sum;
  }
  const failures = messages.filter(
    (message) => message.kind === "event" && message.event === "verify" && message.failed,
  );
  return {
    models: [...new Set(replies.flatMap(({ model }) => model ?? []))],
    prompts: messages.filter(({ kind }) => kind === "user").length,
    agentTurns: replies.length,
    toolCalls: replies.reduce((sum, { toolCalls }) => sum + (toolCalls?.length ?? 0), 0),
    subagents: subagents.size,
    ...figures,
    atLeast,
    verifyFailures: replies.some(({ source }) => source) ? null : failures.length,
    outcome: messages.map(endingAt).findLast(Boolean) ?? null,
  };
}

/** One item for each request to a model. A subagent whose session is gone is one of unknown size. */
export function spending(
  store: Store,
  messages: Message[],
  subagents: Set<string> = new Set(),
): { usage?: Usage; cost?: number }[] {
  return messages.flatMap((message): { usage?: Usage; cost?: number }[] => {
    if (message.kind === "assistant") {
      const wasRefused = message.stop === "error" && !message.text && !message.usage;
      return wasRefused ? [] : [message];
    }
    if (message.kind === "checkpoint") return message.reason === "reset" ? [] : [message];
    if (message.kind === "merge") return message.usage ? [message] : [];
    if (message.kind !== "tool" || !message.subtask || subagents.has(message.subtask)) return [];
    subagents.add(message.subtask);
    if (!store.has(message.subtask)) return [{}];
    const { history, head } = store.open(message.subtask);
    return spending(
      store,
      history.conversation(head).map((entry) => entry.message),
      subagents,
    );
  });
}

/** How a turn ended, if it ended with this message. */
function endingAt(message: Message): TurnOutcome["status"] | undefined {
  if (message.kind === "user" || message.kind === "tool") return "interrupted";
  if (message.kind === "event" && message.event === "limit") return "limit";
  if (message.kind === "event" && message.event === "verify" && message.failed) return "failed";
  if (message.kind !== "assistant") return undefined;
  if (message.stop === "error") return "failed";
  if (message.stop === "length") return "limit";
  return message.stop === "interrupted" || message.toolCalls?.length ? "interrupted" : "completed";
}
