import { estimateTokens, tokensIn } from "../../agent/context.ts";
import { hasCode } from "../../core/errors.ts";
import { spending } from "../replay/run-summary.ts";
import type { Chat } from "./chat.ts";
import { modelFor } from "./models.ts";
import { activeAgent } from "./turn.ts";

export interface ContextUsage {
  /** Of the next request: the server's last count, plus an estimate for what came since. */
  tokens: number;
  window?: number;
  /** From 0 to 1. */
  share?: number;
  model?: string;
  /** US dollars, on all branches, subagents included. */
  cost?: number;
  /** Replies whose cost is not known, and so not in `cost`. */
  unpriced: number;
}

/** Of the messages alone, and by estimate only, so that two figures compare. */
export function messageTokens(chat: Chat): number {
  return chat.context().reduce((sum, { message }) => sum + estimateTokens(message), 0);
}

export async function contextUsage(chat: Chat): Promise<ContextUsage> {
  const model = await modelFor(chat, await activeAgent(chat)).catch((error: unknown) => {
    if (!hasCode(error, "config")) throw error;
  });
  const tokens = tokensIn(chat.context());
  const window = await model?.contextWindow();
  const usage: ContextUsage = { tokens, window, share: window && tokens / window, model: model?.name, unpriced: 0 };
  const { session } = chat;
  if (!session) return usage;
  const { store } = chat.app;
  const { cost, costMissing = 0 } = spending(store, store.catalogue.stretches.graph(session.history, session.tips()));
  return { ...usage, unpriced: costMissing, cost };
}
