// qckfx saves the whole history anew after each run, with no id: files that begin alike are one session.
import { Conversation } from "../conversation.ts";
import type { Format } from "../format.ts";
import { objects, some, timeOf } from "../json.ts";
import { appendApiMessages } from "./openai.ts";

export const qckfx: Format = {
  recognises: (head) => head.some((record) => "createdAt" in record && "cwd" in record && "messages" in record),

  async *read(records, _input, skipped) {
    for await (const record of records) {
      const conversation = new Conversation("qckfx");
      conversation.workspace = some(record.cwd);
      conversation.started = timeOf(record.createdAt);
      appendApiMessages(conversation, objects(record.messages), skipped);
      for (const { message } of conversation.nodes) message.time = conversation.started;
      yield conversation;
    }
  },
};
