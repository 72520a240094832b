import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import type { ReasoningEffort } from "openai/resources/shared";
import type { ModelMessage, ModelRequest } from "../core/model.ts";
import { cacheKey, withImages } from "./protocol.ts";
import type { Target } from "./target.ts";

/** How a Chat Completions server wants its reasoning back. */
export interface ChatReplay {
  /** The field that the text came in. */
  field?: "reasoning_content" | "reasoning";
  /** OpenRouter's `reasoning_details`. */
  details?: Record<string, unknown>[];
  /** Gemini's `extra_content` of each call, by position: ids may be rewritten. */
  extras?: unknown[];
}

/** What Gemini documents for calls that it did not make itself. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

function assistantMessage(
  target: Target,
  { text, toolCalls = [], reasoning }: Extract<ModelMessage, { role: "assistant" }>,
  replays: boolean,
): ChatCompletionMessageParam {
  const { dialect } = target.endpoint;
  const { field, details, extras } = ((replays && reasoning?.replay) || {}) as ChatReplay;
  const calls = toolCalls.map(({ id, name, arguments: json }, index) => ({
    id,
    type: "function" as const,
    function: { name, arguments: json },
    extra_content: extras?.[index] ?? (dialect === "gemini" && index === 0 ? UNSIGNED : undefined),
  }));
  return {
    role: "assistant",
    content: text.trim() ? text : null,
    // DeepSeek insists on the field, even where another model wrote the message.
    ...(dialect === "deepseek" && { reasoning_content: "" }),
    ...(details ? { reasoning_details: details } : field?.startsWith("reasoning") && { [field]: reasoning?.text }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function parts(text: string, urls: string[]): ChatCompletionContentPart[] {
  const images = urls.map((url) => ({ type: "image_url" as const, image_url: { url } }));
  return text ? [{ type: "text", text }, ...images] : images;
}

function chatMessages(target: Target, { system, messages }: ModelRequest): ChatCompletionMessageParam[] {
  const sent: ChatCompletionMessageParam[] = system ? [{ role: "system", content: system }] : [];
  // A tool message holds only text, and nothing may come between results: their images follow the last of them.
  let shown: ChatCompletionContentPart[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "assistant") {
      sent.push(assistantMessage(target, message, index >= target.replayFrom));
      continue;
    }
    const { text, urls } = withImages(target, message);
    if (message.role === "user") {
      sent.push({ role: "user", content: urls.length ? parts(text, urls) : text });
      continue;
    }
    sent.push({ role: "tool", tool_call_id: message.callId, content: text || "The image follows." });
    if (urls.length) shown.push(...parts(`From the result of ${message.callId}:`, urls));
    if (shown.length && messages[index + 1]?.role !== "tool") {
      sent.push({ role: "user", content: shown });
      shown = [];
    }
  }
  return sent;
}

export function chatBody(target: Target, request: ModelRequest): ChatCompletionCreateParamsStreaming {
  const { id, endpoint, settings, refused } = target;
  const routed = endpoint.dialect === "openrouter";
  // OpenAI's reasoning models refuse the old name of the limit; many other servers know only that one.
  const limit = endpoint.dialect === "openai" || /^(o\d|gpt-[5-9])/.test(id) ? "max_completion_tokens" : "max_tokens";
  const effort = settings.reasoningEffort as ReasoningEffort | undefined;
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters },
  }));
  return {
    model: id,
    stream: true,
    stream_options: refused.has("usage") ? undefined : { include_usage: true },
    [limit]: settings.maxOutputTokens,
    ...(effort && (routed ? { reasoning: { effort } } : { reasoning_effort: effort })),
    prompt_cache_key: routed || endpoint.dialect === "openai" ? cacheKey(target, request) : undefined,
    // Claude caches only when asked. Asking here, not on a message, leaves the prefix the same between turns.
    ...(routed && /^~?anthropic\//.test(id) && !refused.has("cache") && { cache_control: { type: "ephemeral" } }),
    tools: tools.length ? tools : undefined,
    messages: chatMessages(target, request),
  };
}
