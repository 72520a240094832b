import type {
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
} from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import type { ModelMessage, ModelRequest } from "../core/model.ts";
import { cacheKey, withImages } from "./protocol.ts";
import type { Target } from "./target.ts";

/** A reply's items in order. Text and calls are stored once, in the message, so here they are only placeholders. */
export type ReplayItem =
  | ResponseReasoningItem
  | { type: "message"; id: string; phase?: ResponseOutputMessage["phase"]; start: number; end: number }
  | { type: "function_call"; id?: string };

type Assistant = Extract<ModelMessage, { role: "assistant" }>;

function assistantItems({ text, toolCalls = [], reasoning }: Assistant, replays: boolean): ResponseInputItem[] {
  const calls = toolCalls.map(({ id, name, arguments: json }) => ({
    type: "function_call" as const,
    call_id: id,
    name,
    arguments: json,
  }));
  const stored = (reasoning?.replay as { items?: ReplayItem[] } | undefined)?.items;
  const items = replays && Array.isArray(stored) ? stored : [];
  // Reasoning is valid only before the very items that followed it.
  const intact =
    items.filter(({ type }) => type === "function_call").length === calls.length &&
    (items.findLast((item) => item.type === "message")?.end ?? 0) === text.length;
  if (!intact) return text.trim() ? [{ role: "assistant", content: text }, ...calls] : calls;
  return items.flatMap((item): ResponseInputItem[] => {
    if (item.type === "reasoning") return [item];
    if (item.type === "function_call") return calls.splice(0, 1).map((call) => ({ ...call, id: item.id }));
    const content = [{ type: "output_text" as const, text: text.slice(item.start, item.end), annotations: [] }];
    return [{ type: "message", id: item.id, role: "assistant", status: "completed", phase: item.phase, content }];
  });
}

function inputItems(target: Target, message: ModelMessage, index: number): ResponseInputItem[] {
  if (message.role === "assistant") return assistantItems(message, index >= target.replayFrom);
  const { text, urls } = withImages(target, message);
  const parts: ResponseInputContent[] = urls.map((url) => ({ type: "input_image", image_url: url, detail: "auto" }));
  if (text) parts.unshift({ type: "input_text", text });
  const content = urls.length ? parts : text;
  if (message.role === "user") return [{ role: "user", content }];
  return [{ type: "function_call_output", call_id: message.callId, output: content }];
}

export function responsesBody(target: Target, request: ModelRequest): ResponseCreateParamsStreaming {
  const { id, settings, refused } = target;
  const effort = settings.reasoningEffort as ReasoningEffort | undefined;
  // A wrong guess for a new model costs one refused request.
  const reasons = Boolean(effort) || !/^(ft:)?(gpt-[34]|chatgpt)|-chat/.test(id);
  const summary = reasons && !refused.has("summary") ? "auto" : undefined;
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    name,
    description,
    parameters,
    // Strict mode would make every optional parameter required.
    strict: false,
  }));
  return {
    model: id,
    stream: true,
    store: false,
    include: reasons && !refused.has("encryption") ? ["reasoning.encrypted_content"] : undefined,
    reasoning: effort || summary ? { effort, summary } : undefined,
    max_output_tokens: settings.maxOutputTokens,
    prompt_cache_key: cacheKey(target, request),
    tools: tools.length ? tools : undefined,
    instructions: request.system || undefined,
    input: request.messages.flatMap((message, index) => inputItems(target, message, index)),
  };
}
