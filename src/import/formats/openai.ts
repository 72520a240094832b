// Plain chat messages: an array, one a line, or under `messages` as in a request or a fine-tuning file.
import { Conversation } from "../conversation.ts";
import type { Format, Skipped } from "../format.ts";
import { type Json, objects, some } from "../json.ts";
import { apiMessages } from "./messages.ts";

function isMessage(record: Json): boolean {
  return typeof record.role === "string" && ("content" in record || "tool_calls" in record);
}

export function appendApiMessages(conversation: Conversation, records: Json[], skipped: Skipped): void {
  for (const record of records) {
    const messages = apiMessages(record);
    if (messages) conversation.append(messages);
    else skipped.unknown++;
  }
}

export const openai: Format = {
  recognises: (head) => head.some((record) => isMessage(record) || objects(record.messages).some(isMessage)),

  async *read(records, _input, skipped) {
    let loose: Conversation | undefined;
    for await (const record of records) {
      if (Array.isArray(record.messages)) {
        const conversation = new Conversation("openai");
        conversation.title = some(record.title);
        appendApiMessages(conversation, objects(record.messages), skipped);
        for (const { message } of conversation.nodes) {
          if (message.kind === "assistant") message.model ??= some(record.model);
        }
        yield conversation;
      } else {
        loose ??= new Conversation("openai");
        appendApiMessages(loose, [record], skipped);
      }
    }
    if (loose) yield loose;
  },
};
