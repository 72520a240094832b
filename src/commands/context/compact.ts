import { compactNow } from "../../app/chat/compaction.ts";
import { messageTokens } from "../../app/chat/context-usage.ts";
import { defineCommand } from "../command.ts";
import { formatTokens } from "../quantities.ts";

export default defineCommand({
  summary: "Replace older messages with a summary, and keep the recent ones",
  details: "The originals stay in the history, where the model can recall them.",
  arguments: { focus: { describe: "What the summary should give most room to", optional: true, rest: "text" } },
  async run(context, { focus }) {
    const { chat, signal } = context;
    const session = await context.session();
    await chat.stop();
    const tokensBefore = messageTokens(chat);
    const compacted = await compactNow(chat, focus, signal);
    return { compacted, commit: session.head, tokensBefore, tokensAfter: messageTokens(chat) };
  },
  render: ({ compacted, tokensBefore, tokensAfter }) =>
    compacted
      ? `Compacted the messages from about ${formatTokens(tokensBefore)} tokens to ${formatTokens(tokensAfter)}.`
      : "There is nothing to compact.",
});
