import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Clear the model's context, and stay in the session",
  async run(context) {
    const { chat } = context;
    const session = await context.session();
    await chat.stop();
    chat.record({ kind: "checkpoint", reason: "reset", text: "Context cleared", ...chat.settings });
    return { commit: session.head };
  },
  render: () => "The context is cleared. The history keeps every message.",
});
