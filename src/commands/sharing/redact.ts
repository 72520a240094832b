import { redact } from "../../app/sharing/redact.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Remove secrets, or any text, from this machine for good",
  details: `It rewrites the session and every other that holds the text, and clears the caches. Remotes and \
exports keep what they have. To leave the session as it is and publish a masked copy, use \`push --redact\`.`,
  arguments: {
    text: { describe: "The exact text, or a fingerprint; by default every secret found", optional: true, rest: "text" },
  },
  async run(context, { text }) {
    const result = await redact(context, await context.session(), text);
    const warn = (warning: string): void => context.ui.notice(warning, "warning");
    for (const remote of result.remotes)
      warn(`${remote} may still hold it. \`unshare\` removes that copy; then push again.`);
    for (const place of result.uncleaned) warn(`Not cleaned: ${place}`);
    return result;
  },
  render: ({ sessions, commits }) =>
    sessions.length > 0
      ? `Removed it from ${plural(sessions.length, "session")}; ${plural(commits, "commit")} got new ids.`
      : "Nothing of the kind is in the conversation.",
  failed: ({ uncleaned }) => uncleaned.length > 0,
});
