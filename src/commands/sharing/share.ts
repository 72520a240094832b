import { shareSession } from "../../app/sharing/share.ts";
import { defineCommand } from "../command.ts";
import { COPY_OPTIONS, REMOTE, report } from "./common.ts";

export default defineCommand({
  summary: "Push a session, and print its web address and the command that a colleague runs",
  arguments: { remote: REMOTE },
  options: COPY_OPTIONS,
  async run(context, input) {
    const { outcomes, ...shared } = await shareSession(context, await context.session(), input);
    return { ...shared, sessions: report(context.ui, outcomes) };
  },
  render: ({ url, command }) => `${url ? `${url}\n` : ""}To continue it elsewhere: ${command}`,
});
