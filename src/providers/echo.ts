import type { Model } from "../core/model.ts";

/** Lets a newcomer try the session commands with nothing set up. */
export const ECHO: Model = {
  name: "offline/echo",
  contextWindow: async () => undefined,
  async respond({ messages }, signal, onEvent) {
    if (signal.aborted) return { text: "", toolCalls: [], stop: "interrupted" };
    const prompt = messages.findLast(({ role }) => role === "user")?.text ?? "";
    const text = `(offline/echo is no model: it only repeats your prompt.)\n\n${prompt}`;
    onEvent?.({ type: "text", delta: text });
    return { text, toolCalls: [], stop: "done" };
  },
};
