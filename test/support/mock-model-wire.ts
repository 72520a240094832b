// The events in which each API streams a reply.
import { sealReasoning } from "./mock-model-rules.ts";

export interface Answer {
  model: string;
  text: string[];
  reasoning?: string;
  toolCalls: { id: string; name: string; arguments: string }[];
  usage: { input: number; output: number; cached?: number } | null;
  length?: boolean;
}

export interface Frames {
  content: unknown[];
  /** What tells a finished stream from a cut one. */
  ending: unknown[];
}

export const DONE = "data: [DONE]\n\n";

export function chatChunk(delta: object, finishReason: string | null = null) {
  return { object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

function halves(text = ""): string[] {
  const chars = [...text];
  return [chars.splice(0, chars.length >> 1).join(""), chars.join("")].filter(Boolean);
}

export function chatFrames({ text, reasoning, toolCalls, usage, length }: Answer, body: any): Frames {
  const deltas = [
    { role: "assistant", content: "" },
    ...halves(reasoning).map((part) => ({ reasoning_content: part })),
    ...text.map((content) => ({ content })),
    ...toolCalls.flatMap(({ id, name, arguments: json }, index) => [
      { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
      ...halves(json).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
  ];
  const ending: unknown[] = [chatChunk({}, length ? "length" : toolCalls.length ? "tool_calls" : "stop")];
  if (usage && body.stream_options?.include_usage) {
    const details = usage.cached === undefined ? undefined : { cached_tokens: usage.cached };
    ending.push({
      choices: [],
      usage: { prompt_tokens: usage.input, completion_tokens: usage.output, prompt_tokens_details: details },
    });
  }
  return { content: deltas.map((delta) => chatChunk(delta)), ending: [...ending, DONE] };
}

export function responsesFrames({ model, text, reasoning, toolCalls, usage, length }: Answer, body: any): Frames {
  const content: unknown[] = [{ type: "response.created", response: { status: "in_progress", output: [] } }];
  const output: object[] = [];
  const add = (start: object, whole: object, type: string, deltas: string[]) => {
    const at = { output_index: output.length };
    const item = { ...start, ...whole };
    content.push({ type: "response.output_item.added", ...at, item: start });
    for (const delta of deltas) content.push({ type: `response.${type}.delta`, ...at, delta });
    content.push({ type: "response.output_item.done", ...at, item });
    output.push(item);
  };
  if (reasoning) {
    const sealed = body.include?.includes("reasoning.encrypted_content") ? sealReasoning(model, reasoning) : undefined;
    const whole = { summary: [{ type: "summary_text", text: reasoning }], encrypted_content: sealed };
    add({ type: "reasoning", id: "rs_1", summary: [] }, whole, "reasoning_summary_text", halves(reasoning));
  }
  if (text.length) {
    const whole = { content: [{ type: "output_text", text: text.join(""), annotations: [] }] };
    add({ type: "message", id: "msg_1", role: "assistant", content: [] }, whole, "output_text", text);
  }
  for (const { id, name, arguments: json } of toolCalls) {
    const start = { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: "" };
    add(start, { arguments: json }, "function_call_arguments", halves(json));
  }
  const status = length ? "incomplete" : "completed";
  const response = {
    status,
    output,
    incomplete_details: length ? { reason: "max_output_tokens" } : null,
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      input_tokens_details: { cached_tokens: usage.cached },
    },
  };
  return { content, ending: [{ type: `response.${status}`, response }] };
}
