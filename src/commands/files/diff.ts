import { agentDiff, currentDiff } from "../../app/files/diffs.ts";
import { latestSession } from "../../app/sessions/resume.ts";
import { CoppiceError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";
import { COPY_OPTIONS, REMOTE, report } from "../sharing/common.ts";
import { colourDiff } from "../style.ts";

export default defineCommand({
  summary: "Show the workspace's uncommitted changes, or share them",
  arguments: { remote: REMOTE },
  options: {
    agent: { type: "flag", describe: "What the agent changed in this session instead" },
    share: { type: "flag", describe: "Store the diff in the session, push it to REMOTE, and print its address" },
    redact: COPY_OPTIONS.redact,
  },
  async run(context, { agent, share, remote, redact }) {
    const { app, ui } = context;
    const warn = (notes: string[]): void => {
      for (const note of notes) ui.notice(`Left out: ${oneLine(note, 300)}`, "warning");
    };
    if (share) {
      const { sessionChanges, shareDiff, workspaceChanges } = await import("../../app/sharing/share-diff.ts");
      const changes = agent ? sessionChanges(await context.session()) : await workspaceChanges(app);
      warn(changes.notCaptured);
      const { outcomes, ...shared } = await shareDiff(context, await carrier(context), changes, { remote, redact });
      return { ...shared, sessions: report(ui, outcomes) };
    }
    if (remote !== undefined || redact) {
      throw new CoppiceError("usage", "A remote and --redact go with --share", {
        hint: "For one path, use `git diff`.",
      });
    }
    const result = agent ? agentDiff(app, await context.session()) : await currentDiff(app);
    warn(result.notCaptured);
    if (!result.diff) ui.notice(agent ? "This session has no recorded changes." : "There are no uncommitted changes.");
    return result;
  },
  render(result) {
    if ("diff" in result) return colourDiff(result.diff.replace(/\n$/, ""));
    return result.url ?? `The diff is commit ${result.commit} in ${result.remote}, which has no web pages.`;
  },
});

/** The current session, or a new one where there is none to carry the diff. */
async function carrier(context: CommandContext): Promise<Session> {
  const { app, chat, ui, reference, surface } = context;
  const exists = reference !== undefined || (surface === "shell" && (await latestSession(app, ui)));
  return exists ? context.session() : chat.ensureSession("Shared diff");
}
