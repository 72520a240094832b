import { runGitOnSession } from "../../app/sessions/session-git.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Run stock git on the session's repository",
  details: "Put `--` before git's arguments: `coppice git -- log --graph --oneline --branches`.",
  arguments: { args: { describe: "For git", rest: "list" } },
  async run(context, { args }) {
    const { path } = await context.session();
    return runGitOnSession(context.app, path, args, context.surface === "shell", context.signal);
  },
  render: ({ output }) => output.trimEnd(),
  failed: ({ exitCode }) => exitCode !== 0,
});
