import { cherryPick } from "../../app/timeline/cherry-pick.ts";
import { findSource } from "../../app/timeline/merge-source.ts";
import { defineCommand } from "../command.ts";
import { positionOf, titleOf } from "./travel.ts";

export default defineCommand({
  summary: "Copy one turn from another branch, or a related session",
  details: "Its tool calls are not run again, and no file changes. `undo` takes it back.",
  arguments: { rev: { describe: "Any commit of the turn; a branch or session means its last", rest: "text" } },
  async run(context, { rev }) {
    const session = await context.session();
    const source = findSource(context.app.store, session, rev);
    const { turn, copied } = await context.chat.move(() => cherryPick(context.app.store, session, source));
    return { ...positionOf(session), messages: copied, prompt: titleOf(turn) };
  },
  render: ({ messages, prompt }) => `${messages > 0 ? "Copied" : "Already on this branch"}: ${prompt}`,
});
