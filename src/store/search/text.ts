import type { Message, ToolCall } from "../../core/message.ts";

const TEXTUAL = /^text\/|[/+](json|xml|yaml|javascript)$/;

/** Everything in a message that a search looks at, composed as keyboards type it. */
export function searchableText(message: Message): string {
  const parts = [message.text];
  if (message.kind === "assistant") {
    parts.push(...(message.toolCalls ?? []).map(callText), message.reasoning?.text ?? "", message.error ?? "");
  }
  // Nobody said the system prompt, and it would match in every session.
  const isPrompt = message.kind === "event" && message.event === "system";
  for (const attachment of (!isPrompt && message.attachments) || []) {
    parts.push(attachment.name);
    if (TEXTUAL.test(attachment.mime)) parts.push(new TextDecoder().decode(attachment.data));
  }
  return parts.filter(Boolean).join("\n").normalize();
}

/** Removes letter case. Every character keeps its place, and any part of a text folds as it does in the whole. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (lower.length === text.length && !lower.includes("ς")) return lower;
  // İ is the one letter that grows in lower case, and sigma the one that depends on its place in a word.
  return text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

/** Arguments as they were meant, not as JSON spells them. */
function callText({ name, arguments: written }: ToolCall): string {
  const values = [name];
  try {
    for (const pending: unknown[] = [JSON.parse(written)]; pending.length > 0; ) {
      const value = pending.pop();
      if (typeof value !== "object" || value === null) values.push(String(value));
      else
        for (const [key, inner] of Object.entries(value).reverse())
          pending.push(inner, ...(Array.isArray(value) ? [] : [key]));
    }
    return values.join(" ");
  } catch {
    return `${name} ${written}`;
  }
}
