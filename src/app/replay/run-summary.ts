import type { TurnOutcome } from "../../agent/loop.ts";
import type { Message } from "../../core/message.ts";
import { addFigures, type Figures, MEASURES, type Measure } from "../../store/figures.ts";
import type { History } from "../../store/history.ts";
import type { Store } from "../../store/store.ts";
import type { Digest } from "../../store/stretches.ts";

export type Figure = Measure;

const UNKNOWN_REQUEST: Figures = {
  inputTokensMissing: 1,
  outputTokensMissing: 1,
  cachedTokensMissing: 1,
  costMissing: 1,
};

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

/** `digest` is of the conversation up to `commit`. */
export function summariseRun(store: Store, history: History, commit: string, digest: Digest): RunSummary {
  const own = digest.figures;
  const subagents = new Set<string>();
  const spent = spending(store, digest, subagents);
  const figures = {} as Record<Figure, number | null>;
  const atLeast: RunSummary["atLeast"] = {};
  for (const figure of MEASURES) {
    // A subagent's time is in that of the call that started it.
    const { [figure]: sum, [`${figure}Missing` as const]: missing } = figure === "durationMs" ? own : spent;
    figures[figure] = missing ? null : (sum ?? null);
    if (missing && sum && sum > 0) atLeast[figure] = sum;
  }
  return {
    models: digest.models,
    prompts: own.prompts ?? 0,
    agentTurns: own.replies ?? 0,
    toolCalls: own.toolCalls ?? 0,
    subagents: subagents.size,
    ...figures,
    atLeast,
    verifyFailures: own.importedReplies ? null : (own.verifyFailures ?? 0),
    outcome: outcomeAt(history, commit),
  };
}

/** The figures with those of all subagents. One whose session is gone is a request of unknown size. */
export function spending(store: Store, { figures, landmarks }: Digest, subagents: Set<string> = new Set()): Figures {
  const sum = { ...figures };
  for (const { subtask } of landmarks) {
    if (!subtask || subagents.has(subtask)) continue;
    subagents.add(subtask);
    const session = store.has(subtask) ? store.open(subtask) : undefined;
    const digest = session && store.catalogue.stretches.line(session.history, session.head);
    addFigures(sum, digest ? spending(store, digest, subagents) : UNKNOWN_REQUEST);
  }
  return sum;
}

function outcomeAt(history: History, commit: string): RunSummary["outcome"] {
  for (const { message } of history.walk(commit)) {
    const ending = endingAt(message);
    if (ending) return ending;
  }
  return null;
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
