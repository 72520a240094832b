import type { Message } from "../core/message.ts";

/** What requests used and how long the work took. Any of them can be missing from a message. */
export const MEASURES = ["inputTokens", "outputTokens", "cachedTokens", "cost", "durationMs"] as const;
export type Measure = (typeof MEASURES)[number];

type Count = "prompts" | "replies" | "results" | "toolCalls" | "verifyFailures" | "importedReplies" | "importedResults";
type Listed = "listedTokens" | "listedCost";

/** Sums over messages, so those of two runs add up. One to which no message gave anything is absent. */
export type Figures = Partial<Record<Count | Listed | Measure | `${Measure}Missing`, number>>;

export function addFigures(sum: Figures, more: Figures): Figures {
  for (const name of Object.keys(more) as (keyof Figures)[]) add(sum, name, more[name]);
  return sum;
}

export function addMessage(sum: Figures, message: Message): void {
  const usage = "usage" in message ? message.usage : undefined;
  const cost = "cost" in message ? message.cost : undefined;
  add(sum, "listedTokens", usage && (usage.input ?? 0) + (usage.output ?? 0));
  add(sum, "listedCost", cost);
  if (tookRequest(message)) {
    measure(sum, "inputTokens", usage?.input);
    measure(sum, "outputTokens", usage?.output);
    measure(sum, "cachedTokens", usage?.cached);
    measure(sum, "cost", cost);
  }
  if (message.kind === "user") add(sum, "prompts", 1);
  else if (message.kind === "assistant") {
    add(sum, "replies", 1);
    add(sum, "toolCalls", message.toolCalls?.length);
    if (message.source) add(sum, "importedReplies", 1);
    measure(sum, "durationMs", message.durationMs);
  } else if (message.kind === "tool") {
    add(sum, "results", 1);
    if (message.source) add(sum, "importedResults", 1);
    // A call that was refused never ran.
    measure(sum, "durationMs", message.durationMs ?? (message.failure && !message.source ? 0 : undefined));
  } else if (message.kind === "event" && message.event === "verify" && message.failed) add(sum, "verifyFailures", 1);
}

function tookRequest(message: Message): boolean {
  if (message.kind === "assistant") return message.stop !== "error" || !!message.text || !!message.usage;
  if (message.kind === "checkpoint") return message.reason !== "reset";
  return message.kind === "merge" && !!message.usage;
}

function measure(sum: Figures, name: Measure, amount: number | undefined): void {
  if (amount === undefined) add(sum, `${name}Missing`, 1);
  else add(sum, name, amount);
}

function add(sum: Figures, name: keyof Figures, amount: number | undefined): void {
  if (amount !== undefined) sum[name] = (sum[name] ?? 0) + amount;
}
