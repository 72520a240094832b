import type { Message, ToolCall } from "../core/message.ts";

const LEFT_OUT = "[left out]";
/** The arguments that say what a call was about. */
const NAMING = ["path", "file_path", "pattern", "query", "agent", "command"];
/** A command with several lines or a redirection may be writing a file. */
const MAY_HOLD_CONTENT = /[\n<>]|\b(tee|sed|perl)\b|.{300}/;

/** A message without what may be a file's content: attachments, the output of tools and commands, and tools' input. */
export function withoutFiles(message: Message): Message {
  let result = message.attachments?.length ? { ...message, attachments: undefined } : message;
  const isOutput =
    result.kind === "tool" || (result.kind === "event" && ["context", "shell", "verify"].includes(result.event));
  if (isOutput && result.text !== LEFT_OUT) result = { ...result, text: LEFT_OUT };
  if ("seen" in result && result.seen) result = { ...result, seen: undefined };
  if (result.kind === "assistant" && result.toolCalls) {
    const before = result.toolCalls;
    const toolCalls = before.map(named);
    if (toolCalls.some((call, at) => call.arguments !== before[at]?.arguments)) result = { ...result, toolCalls };
  }
  return result;
}

function named(call: ToolCall): ToolCall {
  let kept: [string, unknown][] = [];
  try {
    kept = Object.entries(JSON.parse(call.arguments)).filter(
      ([key, value]) => NAMING.includes(key) && typeof value === "string" && !MAY_HOLD_CONTENT.test(value),
    );
  } catch {
    // Arguments that are not JSON could be anything.
  }
  return { ...call, arguments: JSON.stringify(Object.fromEntries(kept)) };
}
