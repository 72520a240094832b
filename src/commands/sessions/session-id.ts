import { defineCommand } from "../command.ts";
import { dim, table } from "../style.ts";

export default defineCommand({
  summary: "Show the session's id, its repository, and the command that reopens it",
  async run(context) {
    const { id, path } = await context.session();
    return { id, path, command: `coppice resume ${id}` };
  },
  render: ({ id, path, command }) =>
    table([
      [dim("Session"), id],
      [dim("Repository"), path],
      [dim("Reopen with"), command],
    ]),
});
