// Messages in the shapes of the OpenAI and Anthropic APIs, which several tools save as they are.
import type { Message, ToolCall } from "../../core/message.ts";
import { contentOf, injected, paragraphs, prompt, response, toolCall, toolResult } from "../content.ts";
import { asText, isObject, type Json, object, objects, some, string } from "../json.ts";

export function piecesOf(message: Json): { text: string; reasoning: string; calls: ToolCall[] } {
  const blocks = objects(message.content);
  const functions = objects(message.tool_calls ?? message.toolCalls).map((call) => {
    const { name, arguments: input } = object(call.function ?? call);
    return toolCall(call.id, name, input);
  });
  const legacy = message.function_call;
  return {
    text: contentOf(message.content).text || string(message.refusal),
    reasoning: paragraphs([
      string(message.reasoning_content ?? message.reasoning_summary ?? message.reasoning),
      ...blocks.map((block) => string(block.thinking)),
    ]),
    calls: [
      ...functions,
      ...(isObject(legacy) ? [toolCall("", legacy.name, legacy.arguments)] : []),
      ...blocks.filter(({ type }) => type === "tool_use").map(({ id, name, input }) => toolCall(id, name, input)),
    ],
  };
}

/** The results that an Anthropic `user` message carries. */
export function resultsOf(message: Json): Message[] {
  return objects(message.content)
    .filter(({ type }) => type === "tool_result")
    .map((block) => toolResult(block.tool_use_id, contentOf(block.content), block.is_error === true));
}

/** Absent for a role that is unknown. */
export function apiMessages(message: Json): Message[] | undefined {
  const content = contentOf(message.content);
  switch (string(message.role).toLowerCase()) {
    case "system":
    case "developer":
      return injected("context", content);
    case "user":
      return [...resultsOf(message), ...prompt(content)];
    case "assistant":
      return [response(piecesOf(message), { model: some(message.model) })];
    case "tool":
    case "function":
      if (isObject(message.content)) content.text ||= asText(message.content);
      return [toolResult(message.tool_call_id ?? message.toolCallId, content)];
    default:
      return undefined;
  }
}
