import { resolve } from "node:path";
import { daysBefore } from "../../app/history/dates.ts";
import { updateTranscripts } from "../../app/history/transcripts.ts";
import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../command.ts";

const DEFAULT_DAYS = 14;

export default defineCommand({
  summary: "Keep a Markdown file of each recent session, for rg and other tools",
  details: "It covers every workspace, rewrites only what changed, and removes the files of deleted sessions.",
  arguments: { folder: { describe: "By default transcripts/ in Coppice's home", optional: true } },
  options: { days: { type: "number", describe: `Sessions used in the last N days; ${DEFAULT_DAYS} by default` } },
  async run(context, { folder, days = DEFAULT_DAYS }) {
    const { app, ui } = context;
    // A store in memory lacks the saved sessions, whose files would look like those of deleted ones.
    if (!app.saves)
      throw new CoppiceError("usage", "This chat saves nothing", { hint: "Run `coppice transcripts` in a shell." });
    const scope = {
      folder: folder ? resolve(app.workspace, folder) : undefined,
      since: daysBefore(app.store.now(), days),
    };
    const report = await updateTranscripts(context, scope);
    for (const file of report.inTheWay) {
      ui.notice(
        `${file} was edited or is not a transcript, and was left alone. Move it away to get a new one.`,
        "warning",
      );
    }
    return report;
  },
  render: ({ folder, written, unchanged, removed }) =>
    `${plural(written.length + unchanged, "transcript")} in ${folder}: ${written.length} written, ${removed.length} removed.`,
});
