import { type CheckpointMessage, type Entry, isKind } from "../core/message.ts";
import type { Model } from "../core/model.ts";
import { shortId } from "../core/text.ts";
import { estimateTokens } from "./context.ts";
import { summaryFirst } from "./request.ts";
import { type SummaryOptions, summarise } from "./summary.ts";

const MOST_KEPT_TOKENS = 20_000;
const KEPT_SHARE_OF_WINDOW = 0.2;
const KEPT_SHARE_OF_CONTEXT = 1 / 3;

export interface CompactionOptions extends SummaryOptions {
  reason: "compact" | "auto";
  /** The server refused the context, so its window is smaller than that, whatever we believed. */
  overflowed?: boolean;
}

/** The checkpoint that would shorten this context, or undefined if nothing can go. It writes nothing. */
export async function compact(
  model: Model,
  context: Entry[],
  options: CompactionOptions,
): Promise<CheckpointMessage | undefined> {
  const entries = summaryFirst(context).filter(({ message }) => estimateTokens(message) > 0);
  const total = entries.reduce((sum, { message }) => sum + estimateTokens(message), 0);
  const window = Math.min((await model.contextWindow()) ?? Infinity, options.overflowed ? total : Infinity);
  const cut = firstKept(entries, Math.min(MOST_KEPT_TOKENS, window * KEPT_SHARE_OF_WINDOW), total);
  const older = entries.slice(0, cut);
  const last = older.findLast((entry) => !isKind(entry, "checkpoint"));
  if (!last) return undefined;

  const { text, usage, cost } = await summarise(model, older, options);
  const pointer = `(This covers the conversation up to [${shortId(last.commit)}]. The recall tool searches and reads the originals.)`;
  return {
    kind: "checkpoint",
    reason: options.reason,
    text: `${text}\n\n${pointer}`,
    keep: entries[cut]?.commit,
    usage,
    cost,
  };
}

/**
 * Where the kept messages start: at a prompt if whole turns fit the budget, else at a reply, so that no result is
 * parted from its call. A prompt that has no answer yet always stays.
 */
function firstKept(entries: Entry[], budget: number, total: number): number {
  const oldest = entries.findIndex((entry) => !isKind(entry, "checkpoint"));
  const starts: { at: number; tokens: number; isPrompt: boolean }[] = [];
  let tokens = 0;
  let openCalls = false;
  for (let at = entries.length - 1; at > oldest; at--) {
    const message = entries[at]?.message;
    if (!message) break;
    tokens += estimateTokens(message);
    if (tokens > budget) break;
    if (message.kind === "tool" || message.kind === "assistant") openCalls = message.kind === "tool";
    if (!openCalls) starts.push({ at, tokens, isPrompt: message.kind === "user" });
  }
  const prompts = starts.filter((start) => start.isPrompt);
  const modest = (start: { tokens: number }): boolean => start.tokens <= total * KEPT_SHARE_OF_CONTEXT;
  const last = entries.at(-1)?.message.kind;
  const midTurn = last === "tool" ? starts[0] : undefined;
  const chosen = prompts.findLast(modest) ?? prompts[0] ?? starts.findLast(modest) ?? midTurn;
  return chosen?.at ?? entries.length - (last === "user" ? 1 : 0);
}
