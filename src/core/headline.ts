import type { Message, ToolCall } from "./message.ts";
import { oneLine } from "./text.ts";

/** The arguments that say most about a call. */
const TELLING = ["command", "pattern", "path", "file_path", "description", "query", "prompt"];

/** A call as a person would name it: `read src/main.ts`. Not yet safe for a terminal. */
export function describeCall(call: ToolCall): string {
  try {
    const input = JSON.parse(call.arguments) as Record<string, unknown>;
    return `${call.name} ${TELLING.map((key) => input[key]).find((value) => typeof value === "string") ?? call.arguments}`;
  } catch {
    return `${call.name} ${call.arguments}`;
  }
}

/** A message on one printable line. */
export function headline(message: Message, length: number): string {
  if (message.kind === "tool") return oneLine(`${message.tool}: ${message.text.slice(0, length * 4)}`, length);
  const text = oneLine(message.text, length);
  if (text || message.kind !== "assistant") return text;
  return oneLine(
    message.toolCalls?.map(describeCall).join(", ") || `(${message.error ?? message.stop ?? "empty"})`,
    length,
  );
}
