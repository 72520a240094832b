import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Print the path of the session's repository",
  async run(context) {
    const { id, path } = await context.session();
    return { id, path };
  },
  render: ({ path }) => path,
});
