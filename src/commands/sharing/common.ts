import type { Interaction } from "../../app/interaction.ts";
import type { Outcome } from "../../app/share.ts";
import { describeError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { dim, table, yellow } from "../style.ts";

export const REMOTE = { describe: "A name, URL or path; needed unless there is only one", optional: true } as const;

export const COPY_OPTIONS = {
  redact: { type: "flag", describe: "Publish a copy with secrets masked" },
  noFiles: { type: "flag", describe: "Publish a copy without files, attachments and tools' input and output" },
} as const;

export type Report = Omit<Outcome, "error"> & { problem?: string };

/** Tells the user what needs their attention, and returns the outcomes as data. */
export function report(ui: Interaction, outcomes: Outcome[]): Report[] {
  return outcomes.map(({ error, ...outcome }) => {
    const say = (text: string, level?: "warning"): void => ui.notice(`Session ${outcome.id}: ${text}`, level);
    for (const { from, to, diverged } of outcome.renamed) {
      if (!diverged) say(`your branch ${from} is now ${to}, since the remote's ${from} cannot be moved there.`);
      else
        say(
          `both sides went on. Yours is now the branch ${to}, theirs is ${from}; /merge ${from} joins them.`,
          "warning",
        );
    }
    const [first] = outcome.newBranches.filter((name) => name !== outcome.switchedTo);
    if (first)
      say(`new from the other side: branch ${outcome.newBranches.join(", ")}. /merge ${first} joins it to yours.`);
    if (outcome.switchedTo) say(`now on the branch ${outcome.switchedTo}, as the other side is.`);
    if (error) say(describeError(error), "warning");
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
    changed && counted("pulled", commits),
    ...(pushed ? [counted("pushed", pushedCommits), ...leftOut] : []),
  ];
  return [...parts, problem && "failed"].filter(Boolean).join(", ");
}
