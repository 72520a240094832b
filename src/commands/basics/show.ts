import { type MessageJson, messageJson } from "../../app/chat/json.ts";
import { describeCall } from "../../core/headline.ts";
import { oneLine, shortId } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { bold, cyan, dim, yellow } from "../style.ts";

export default defineCommand({
  summary: "Print the conversation, from its first message",
  options: { all: { type: "flag", describe: "Every branch, not only the active one" } },
  async run(context, { all }) {
    const session = await context.session();
    const { history, head } = session;
    return (all ? history.graph(session.tips()) : history.conversation(head)).map(messageJson);
  },
  render: (messages) => messages.map(renderMessage).join("\n\n"),
});

function renderMessage({ commit, kind, text, toolCalls = [] }: MessageJson): string {
  const spoken = kind === "user" || kind === "assistant";
  const calls = toolCalls.map((call) => cyan(`→ ${oneLine(describeCall(call), 200)}`));
  return [`${yellow(shortId(commit))} ${bold(kind)}`, spoken ? text : dim(text), ...calls].filter(Boolean).join("\n");
}
