import { DEFAULT_AGENT } from "../../app/config/agents.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Session } from "../../store/session.ts";
import { defineCommand } from "../command.ts";
import { reportOutcome } from "../turns.ts";

export default defineCommand({
  summary: "Accept the plan agent's design, and hand it to the build agent",
  arguments: { note: { describe: "Anything to add for the builder", optional: true, rest: "text" } },
  options: { wait: { type: "flag", describe: "Do not start building until the next prompt" } },
  async run(context, { note, wait }) {
    const { chat } = context;
    const session = await context.session();
    await chat.run(async () => {
      if (!endsWithDesign(session)) {
        const hint = "Ask the plan agent for one: `/agent plan`, or start a message with `@plan`.";
        throw new CoppiceError("not-found", "There is no design waiting for approval", { hint });
      }
      const text = ["Design approved. Build it as proposed.", note].filter(Boolean).join("\n\n");
      chat.record({ kind: "approval", text, ...chat.settings, agent: DEFAULT_AGENT });
      chat.chosen.agent = DEFAULT_AGENT;
    });
    const commit = session.head;
    if (!wait) reportOutcome(context, await chat.send());
    return { commit, agent: DEFAULT_AGENT };
  },
  render: (_, { wait }) => (wait ? "Design approved. The next prompt goes to the build agent." : ""),
});

/** Read from the history, since the context may hold only a summary of it. */
function endsWithDesign({ history, head }: Session): boolean {
  for (const { message } of history.walk(head)) {
    if (message.kind === "assistant") return message.agent === "plan" && message.stop === "done";
    if (message.kind === "approval" || (message.kind === "checkpoint" && message.reason === "reset")) break;
  }
  return false;
}
