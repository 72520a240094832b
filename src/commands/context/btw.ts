import { askAside } from "../../app/chat/aside.ts";
import { cancelled } from "../../app/interaction.ts";
import { defineCommand } from "../command.ts";
import { dim } from "../style.ts";

export default defineCommand({
  summary: "Ask a side question in a fork, while the main run goes on",
  details: "The fork has the whole context and can only read. The main conversation does not change.",
  arguments: { question: { describe: "What to ask", rest: "text" } },
  async run(context, { question }) {
    await context.session();
    const { fork, outcome } = await askAside(context.chat, question, context.signal);
    if (outcome.status === "interrupted") throw cancelled();
    if (outcome.error) throw outcome.error;
    return { id: fork.id, path: fork.path, answer: outcome.text };
  },
  render: ({ id, answer }) => `${answer}\n\n${dim(`Kept as session ${id}.`)}`,
});
