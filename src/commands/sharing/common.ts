import type { Interaction } from "../../app/interaction.ts";
import { findRemote, type Remote } from "../../app/sharing/remotes.ts";
import type { Outcome } from "../../app/sharing/share.ts";
import { describeError, hasCode } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import type { CommandContext } from "../command.ts";
import { dim, table, yellow } from "../style.ts";

export const REMOTE = { describe: "A name, URL or path; needed unless there is only one", optional: true } as const;

export const COPY_OPTIONS = {
  redact: { type: "flag", describe: "Publish a copy with secrets masked" },
  noFiles: { type: "flag", describe: "Publish a copy without files, attachments and tools' input and output" },
} as const;

/** `-s` may name a session that only the remote has. */
export async function sessionIfHere(context: CommandContext): Promise<Session | undefined> {
  try {
    return await context.sessionIfAny();
  } catch (error) {
    if (!hasCode(error, "not-found")) throw error;
    return undefined;
  }
}

/** For a command that needs no session, except to know which remote is meant. */
export async function remoteFor(context: CommandContext, reference: string | undefined): Promise<Remote> {
  return findRemote(context, reference, reference === undefined ? await sessionIfHere(context) : undefined);
}

export type Report = Omit<Outcome, "error"> & { problem?: string };

/** Tells the user what failed, and returns the outcomes as data. */
export function report(ui: Interaction, outcomes: Outcome[]): Report[] {
  return outcomes.map(({ error, ...outcome }) => {
    if (error) ui.notice(`Session ${outcome.id}: ${describeError(error)}`, "warning");
    return { ...outcome, problem: error && describeError(error) };
  });
}

export function renderReports(reports: Report[]): string {
  const rows = reports.filter(({ changed, pushed, problem }) => changed || pushed || problem);
  return table(rows.map((row) => [yellow(row.id), whatHappened(row), dim(row.name)])) || "Everything is up to date.";
}

export function anyFailed(reports: Report[]): boolean {
  return reports.some(({ problem }) => problem);
}

function whatHappened({ changed, commits, pushed, pushedCommits, copy, problem }: Report): string {
  const counted = (verb: string, count: number): string =>
    `${verb} ${count > 0 ? plural(count, "commit") : "branches"}`;
  const leftOut = [copy?.redact && "secrets masked", copy?.noFiles && "without files"];
  const parts = [
    changed && (commits > 0 ? counted("pulled", commits) : "branches updated"),
    ...(pushed ? [counted("pushed", pushedCommits), ...leftOut] : []),
  ];
  return [...parts, problem && "failed"].filter(Boolean).join(", ");
}
