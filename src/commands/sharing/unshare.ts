import { findRemote } from "../../app/sharing/remotes.ts";
import { unshare } from "../../app/sharing/share.ts";
import { defineCommand } from "../command.ts";
import { REMOTE, sessionIfHere } from "./common.ts";

export default defineCommand({
  summary: "Remove a session from a git remote",
  details:
    "It stays on this machine, and with whoever pulled it. A host may keep its commits until it collects garbage.",
  arguments: { remote: REMOTE, id: { describe: "Its id or name there, if it is not on this machine", optional: true } },
  async run(context, input) {
    const session = input.id === undefined ? await sessionIfHere(context) : undefined;
    const reference = input.id ?? session?.id ?? context.reference ?? (await context.session()).id;
    const remote = await findRemote(context, input.remote, session);
    const removed = await unshare(context, remote, reference);
    return { remote: remote.address, removed };
  },
  render: ({ remote, removed }) => `Removed ${removed.join(", ")} from ${remote}.`,
});
