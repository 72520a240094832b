import { findRemote } from "../../app/sharing/remotes.ts";
import { isSharedWith, sessionUrl } from "../../app/sharing/share.ts";
import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";
import { REMOTE } from "./common.ts";

export default defineCommand({
  summary: "Print a session's web address on GitHub, GitLab or Gitea",
  details: "The commit list there reads as the conversation. Nothing is sent.",
  arguments: { remote: REMOTE },
  async run(context, input) {
    const session = await context.session();
    const remote = await findRemote(context, input.remote, session);
    const url = sessionUrl(session, remote);
    if (!url) {
      throw new CoppiceError("not-found", `${remote.label} is a path, which has no web pages`, {
        hint: "Share the session through GitHub, GitLab or Gitea.",
      });
    }
    if (!isSharedWith(session, remote)) {
      context.ui.notice(`The page appears after \`coppice push ${remote.label}\`.`, "warning");
    }
    return { url };
  },
  render: ({ url }) => url,
});
