import { importHistory } from "../../app/history/import.ts";
import { cancelled, type Interaction } from "../../app/interaction.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { ImportedSession, ImportReport } from "../../import/importer.ts";
import { defineCommand } from "../command.ts";
import { dim, table } from "../style.ts";

const MOST_ROWS = 20;
const MOST_NAMES = 5;

export default defineCommand({
  summary: "Import sessions from other tools",
  details:
    "Reads Claude Code, Codex, pi, OpenCode exports, Gemini CLI, ChatGPT exports (also as ZIP), Kward, qckfx, " +
    "OpenAI message arrays and Coppice's JSON export. Importing again adds only what is new. " +
    "Without a path it looks in those tools' usual folders, and asks.",
  arguments: { path: { describe: "Files or folders, or - for standard input", optional: true, rest: "list" } },
  options: {
    here: { type: "flag", describe: "Put them in this workspace, not the one that each file names" },
    deleted: { type: "flag", describe: "Also import sessions that were deleted here" },
  },
  async run({ app, ui, yes, signal, surface }, { path, here, deleted }) {
    const report = await importHistory(app, ui, {
      paths: path,
      here,
      deleted,
      yes,
      signal,
      ownsStdin: surface === "shell",
    });
    tellWhatWasLeft(ui, report);
    if (report.cancelled) {
      ui.notice(`${summary(report.sessions)} Import again to go on.`);
      throw cancelled();
    }
    // As JSON this is the array alone.
    return Object.assign(report.sessions, { failed: report.failures.length > 0, workspace: app.workspace });
  },
  render(sessions) {
    const changed = sessions.filter(({ status }) => status !== "unchanged" || sessions.length === 1);
    const rows = changed
      .slice(0, MOST_ROWS)
      .map(({ id, tool, name, workspace }) => [id, tool, oneLine(name, 50), dim(oneLine(workspace, 200))]);
    const elsewhere = sessions.some(({ workspace }) => workspace !== sessions.workspace);
    return [
      table(rows),
      changed.length > MOST_ROWS && dim(`… and ${changed.length - MOST_ROWS} more`),
      summary(sessions),
      elsewhere && dim("`sessions --all` lists those of other workspaces; `import --here` brings them to this one."),
    ]
      .filter(Boolean)
      .join("\n");
  },
  failed: (sessions) => sessions.failed,
});

function summary(sessions: ImportedSession[]): string {
  const having = (wanted: ImportedSession["status"]): ImportedSession[] =>
    sessions.filter(({ status }) => status === wanted);
  const gained = having("updated").reduce((total, { added }) => total + added, 0);
  const unchanged = having("unchanged").length;
  const parts = [
    `Imported ${plural(having("new").length, "new session")}`,
    gained > 0 && `added ${plural(gained, "message")} to ${plural(having("updated").length, "session")}`,
    unchanged > 0 && `${unchanged} already up to date`,
  ];
  return `${parts.filter(Boolean).join("; ")}.`;
}

function tellWhatWasLeft(ui: Interaction, { failures, skipped, empty, ignored, deleted }: ImportReport): void {
  const few = (names: string[]): string =>
    names.slice(0, MOST_NAMES).join(", ") + (names.length > MOST_NAMES ? ", …" : "");
  for (const { file, problem } of failures) ui.notice(`${file}: ${problem}`, "warning");
  const counts = [
    skipped.damaged > 0 && plural(skipped.damaged, "damaged record"),
    skipped.unknown > 0 && plural(skipped.unknown, "unknown record"),
    skipped.oversized > 0 && `part of ${plural(skipped.oversized, "message")} over 32 MiB`,
    empty > 0 && plural(empty, "empty session"),
  ].filter(Boolean);
  if (counts.length > 0) ui.notice(`Skipped ${counts.join(", ")}.`);
  if (ignored.length > 0) ui.notice(`Not sessions, by their names: ${few(ignored)}`);
  if (deleted.length > 0) {
    ui.notice(
      `Left out ${plural(deleted.length, "session")} that you deleted: ${few(deleted)}. --deleted imports them anew.`,
    );
  }
}
