import type { AssistantMessage, Usage } from "../core/message.ts";

/**
 * What a response has gained since it was imported, half written, as `stored`. Commits never change, so the gain
 * becomes a message of its own, with only the usage that has not been counted.
 */
export function remainderOf(whole: AssistantMessage, stored: AssistantMessage[]): AssistantMessage | undefined {
  const rest = (text: string | undefined, pieces: (string | undefined)[]): string => {
    let left = text ?? "";
    for (const piece of pieces.map((each) => each?.trim() ?? "")) {
      left = left.trimStart();
      if (!left.startsWith(piece)) return "";
      left = left.slice(piece.length);
    }
    return left.trim();
  };
  const uncounted = (figure: (message: AssistantMessage) => number | undefined): number | undefined => {
    const left = stored.reduce((total, message) => total - (figure(message) ?? 0), figure(whole) ?? 0);
    return left > 1e-9 ? left : undefined;
  };

  const text = rest(
    whole.text,
    stored.map((message) => message.text),
  );
  const thought = rest(
    whole.reasoning?.text,
    stored.map((message) => message.reasoning?.text),
  );
  const made = new Set(stored.flatMap((message) => message.toolCalls ?? []).map((call) => call.id));
  const toolCalls = whole.toolCalls?.filter((call) => !made.has(call.id)) ?? [];
  const [input, output, cached] = (["input", "output", "cached"] as const).map((key: keyof Usage) =>
    uncounted((message) => message.usage?.[key]),
  );
  const cost = uncounted((message) => message.cost);
  if (!text && !thought && toolCalls.length === 0 && !input && !output && !cost) return undefined;
  return {
    ...whole,
    text,
    reasoning: thought ? { text: thought } : undefined,
    toolCalls,
    usage: { input, output, cached },
    cost,
    attachments: undefined,
  };
}
