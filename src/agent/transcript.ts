import type { Entry } from "../core/message.ts";
import { shortId } from "../core/text.ts";
import { textForModel } from "./request.ts";

/** A message as plain text under its commit id, for a model to read. Undefined for one that a model never sees. */
export function transcribe({ commit, message }: Entry, longestResult: number = Infinity): string | undefined {
  const id = shortId(commit);
  if (message.kind === "tool") return `[${id} result of ${message.tool}]\n${shortened(message.text, longestResult)}`;
  if (message.kind !== "assistant") {
    const text = textForModel(message);
    return text === undefined ? undefined : `[${id} ${message.kind}]\n${text}`;
  }
  const calls = (message.toolCalls ?? []).map(
    (call) => `calls ${call.name} ${shortened(call.arguments, longestResult)}`,
  );
  const lines = [message.text, ...calls].filter(Boolean);
  return lines.length > 0 ? `[${id} assistant]\n${lines.join("\n")}` : undefined;
}

export function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length / 2)}\n[… ${text.length - length} characters left out …]\n${text.slice(-length / 2)}`;
}
