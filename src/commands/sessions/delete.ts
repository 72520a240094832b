import { deleteSession } from "../../app/sessions/trash.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Move a session to the trash, with its subagents' sessions",
  details: "Its forks and clones are not affected. `trash restore` brings it back.",
  arguments: {
    target: { describe: "An id, id prefix or name; by default this session", optional: true, rest: "text" },
  },
  async run(context, { target = context.reference }) {
    // By id alone, so that a damaged session can be deleted too.
    const id = target === undefined ? (await context.session()).id : context.app.store.find(target);
    return deleteSession(context.chat, id, context.yes);
  },
  render: ({ id }) => `Moved to the trash. \`trash restore ${id}\` brings it back.`,
});
