import type { CoppiceError } from "./errors.ts";
import type { Attachment, Reasoning, StopReason, ToolCall, Usage } from "./message.ts";
import type { ToolSpec } from "./tool.ts";

export type ModelMessage =
  | { role: "user"; text: string; images?: Attachment[] }
  | { role: "assistant"; text: string; toolCalls?: ToolCall[]; reasoning?: Reasoning }
  | { role: "tool"; callId: string; text: string; images?: Attachment[] };

/**
 * Valid as it stands: it starts with a user message, no message is empty, every call has a unique plain id and JSON
 * arguments and is followed by its result, and reasoning is present only if the receiving model wrote it.
 */
export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** Equal for requests that share a prefix. */
  cacheKey?: string;
}

export type ModelEvent =
  | { type: "text"; delta: string }
  | { type: "reasoning"; delta: string }
  /** What was streamed so far is void. */
  | { type: "retry"; reason: string; attempt: number; attempts: number; delayMs: number };

export interface Reply {
  text: string;
  /** Empty unless `stop` is `tools`: a call from a cut stream never runs. */
  toolCalls: ToolCall[];
  reasoning?: Reasoning;
  usage?: Usage;
  cost?: number;
  stop: StopReason;
  /** Present when `stop` is `error`. Its code is `context-overflow` when a shorter request would do. */
  error?: CoppiceError;
}

export interface Model {
  /** `provider/model`. */
  name: string;
  /** In tokens; undefined when unknown. */
  contextWindow(): Promise<number | undefined>;
  /** Never rejects: failure and cancellation are replies that keep what came. */
  respond(request: ModelRequest, signal: AbortSignal, onEvent?: (event: ModelEvent) => void): Promise<Reply>;
}
