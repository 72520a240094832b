import { describeError } from "../../core/errors.ts";
import type { Entry, Kind, ToolCall } from "../../core/message.ts";
import type { Chat, ChatEvent } from "./chat.ts";

export { printableJson } from "../../store/format/escape.ts";

export interface MessageJson {
  commit: string;
  kind: Kind;
  text: string;
  toolCalls?: ToolCall[];
}

/** A message as scripts get it. */
export function messageJson({ commit, message }: Entry): MessageJson {
  const toolCalls = message.kind === "assistant" ? message.toolCalls : undefined;
  return { commit, kind: message.kind, text: message.text, ...(toolCalls && { toolCalls }) };
}

/** An event as `--json` and the HTTP API give it. */
export function eventJson(chat: Chat, event: ChatEvent): { type: string } & Record<string, unknown> {
  const { session } = chat;
  const place = { session: session?.id, path: session?.path, branch: session?.branch, head: session?.head };
  switch (event.type) {
    case "entry":
      return { type: "message", ...messageJson(event.entry) };
    case "turn-start":
      return { ...event, ...place };
    case "turn-end": {
      const { status, text, error } = event.outcome;
      return { type: event.type, status, text, error: error && describeError(error), ...place };
    }
    case "moved":
      return { type: event.type, draft: event.draft?.text, ...place };
    default:
      return event;
  }
}
