// Chat Completions, as OpenAI and the servers that imitate it stream it.
import type { ChatCompletionChunk } from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import type { ToolCall } from "../core/message.ts";
import { type ChatReplay, chatBody } from "./chat-request.ts";
import { ServerError } from "./failure.ts";
import { parseJson } from "./http.ts";
import type { Draft, Protocol } from "./protocol.ts";
import type { Target } from "./target.ts";

type CallDelta = Partial<ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown };
type Detail = Record<string, unknown>;

interface Delta {
  content?: string | { text?: string; thinking?: { text?: string }[] }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[] | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Detail[] | null;
}

interface Chunk {
  object?: string;
  error?: unknown;
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: (CompletionUsage & { prompt_cache_hit_tokens?: number; cost?: number; is_byok?: boolean }) | null;
}

/** `index` may be absent, or 0 for every call, so a name that cannot belong to the current call starts a new one. */
function startsCall(current: ToolCall, { id, function: part }: CallDelta): boolean {
  if (!part?.name || !current.name) return false;
  if (id && id !== current.id) return true;
  if (part.name !== current.name) return true;
  return Boolean(part.arguments) && current.arguments.trimEnd().endsWith("}") && Boolean(parseJson(current.arguments));
}

/** Text and summaries come in pieces, and their signature is valid only for the whole. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index || (last.signature && piece[field])) {
    details.push({ ...piece });
    return;
  }
  const whole = `${last[field] ?? ""}${piece[field] ?? ""}`;
  Object.assign(last, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), { [field]: whole });
}

function reader(draft: Draft, target: Target): (chunk: Chunk) => void {
  const replay: ChatReplay = {};
  const byIndex = new Map<number, ToolCall>();

  function addCall(delta: CallDelta): void {
    const { index, id, function: part } = delta;
    let call =
      typeof index === "number"
        ? byIndex.get(index)
        : (draft.calls.findLast((known) => id && known.id === id) ?? draft.calls.at(-1));
    if (!call || startsCall(call, delta)) {
      call = { id: "", name: "", arguments: "" };
      draft.calls.push(call);
      if (typeof index === "number") byIndex.set(index, call);
    }
    call.id ||= String(id ?? "");
    call.name ||= String(part?.name ?? "");
    const json: unknown = part?.arguments ?? "";
    call.arguments += typeof json === "string" ? json : JSON.stringify(json);
    if (delta.extra_content) {
      replay.extras ??= [];
      replay.extras[draft.calls.indexOf(call)] = delta.extra_content;
    }
  }

  function addDelta(delta: Delta): void {
    const field = delta.reasoning_content ? "reasoning_content" : delta.reasoning ? "reasoning" : undefined;
    if (field) {
      replay.field = field;
      draft.add("reasoning", delta[field]);
    }
    for (const piece of delta.reasoning_details ?? []) {
      replay.details ??= [];
      addDetail(replay.details, piece);
      if (!replay.field) draft.add("reasoning", piece.text ?? piece.summary);
    }
    for (const part of Array.isArray(delta.content) ? delta.content : [{ text: delta.content, thinking: [] }]) {
      for (const thought of part.thinking ?? []) draft.add("reasoning", thought.text);
      draft.add("text", part.text);
    }
    draft.add("text", delta.refusal);
    for (const call of delta.tool_calls ?? []) addCall(call);
    if (replay.field || replay.details || replay.extras) draft.replay = replay;
  }

  return (chunk) => {
    if (chunk.error || chunk.object === "error") throw new ServerError(chunk);
    const { usage } = chunk;
    if (usage) {
      // Gemini leaves its thinking out of `completion_tokens`, but not out of the total.
      const output = Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens || 0);
      const cached = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens;
      draft.count({ input: usage.prompt_tokens, output, cached });
      const billed = target.endpoint.dialect === "openrouter" && !usage.is_byok;
      if (billed && typeof usage.cost === "number") draft.cost = usage.cost;
    }
    const choice = chunk.choices?.[0];
    if (!choice) return;
    addDelta(choice.delta ?? choice.message ?? {});
    const reason = choice.finish_reason?.toLowerCase();
    if (choice.error || /error|abort|insufficient|malformed/.test(reason ?? "")) {
      throw new ServerError(choice.error ?? `the reply ended with "${reason}"`);
    }
    if (!reason) return;
    if (/length|max_tokens|context_window/.test(reason)) draft.end = "length";
    else draft.end ??= /filter|safety|recitation/.test(reason) ? "filtered" : "done";
  };
}

export const CHAT: Protocol = { path: "chat/completions", body: chatBody, reader };
