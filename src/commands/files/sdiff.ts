import {
  type ComparedRun,
  type Comparison,
  compareRuns,
  findRun,
  replayAndOriginal,
} from "../../app/replay/compare.ts";
import { latestSession } from "../../app/sessions/resume.ts";
import { CoppiceError } from "../../core/errors.ts";
import { oneLine, printable } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { figureRows } from "../run-figures.ts";
import { bold, colourDiff, dim, table } from "../style.ts";
import { sideBySide } from "./columns.ts";

export default defineCommand({
  summary: "Compare sessions or branches: effort, cost, outcome and files",
  details:
    "With no arguments, compares the newest replay with its original. SESSION:BRANCH names a branch of another session.",
  arguments: { runs: { describe: "Two or more sessions or branches", optional: true, rest: "list" } },
  options: {
    patch: { type: "flag", describe: "Show how the resulting files differ" },
    turns: { type: "flag", describe: "Put the answers side by side" },
  },
  async run(context, { runs, patch, turns }) {
    const { app, chat, ui } = context;
    const given = context.reference === undefined ? chat.session : await context.session();
    if (runs.length === 1)
      throw new CoppiceError("usage", "sdiff needs two sessions or branches", { hint: "Name another, or none." });
    const current = runs.length > 0 ? (given ?? (await latestSession(app, ui))) : undefined;
    const found =
      runs.length > 0 ? runs.map((label) => findRun(app.store, current, label)) : replayAndOriginal(app, given);
    return compareRuns(app.store, found, { patch, turns });
  },
  render: (comparison) =>
    [figures(comparison.runs), ...fileLists(comparison), ...answers(comparison), ...patches(comparison)].join("\n\n"),
});

const title = (label: string): string => oneLine(label, 40);

function figures(runs: ComparedRun[]): string {
  const rows = [["", ...runs.map(({ label }) => bold(title(label)))], ...figureRows(runs)];
  return table(rows.map(([name = "", ...cells]) => [dim(name), ...cells]));
}

function fileLists({ runs, commonFiles }: Comparison): string[] {
  const list = (heading: string, paths: string[]): string[] =>
    paths.length > 0 ? [[bold(`${heading}:`), ...paths.map((path) => `  ${oneLine(path, 300)}`)].join("\n")] : [];
  const listed = new Set([...commonFiles, ...runs.flatMap(({ onlyFiles }) => onlyFiles)]);
  const inSome = [...new Set(runs.flatMap(({ files }) => files))].filter((path) => !listed.has(path));
  const who = (path: string): string =>
    runs.flatMap(({ files, label }) => (files.includes(path) ? title(label) : [])).join(", ");
  return [
    ...runs.flatMap(({ label, onlyFiles }) => list(`Only in ${title(label)}`, onlyFiles)),
    ...list(
      "In some",
      inSome.map((path) => `${path} (${who(path)})`),
    ),
    ...list(runs.length === 2 ? "In both" : "In all", commonFiles),
    ...runs.flatMap(({ label, notCaptured }) => list(`Not captured in ${title(label)}`, notCaptured)),
  ];
}

function answers({ runs, turns = [] }: Comparison): string[] {
  return turns.map((cells, at) => {
    const prompts = new Set(cells.flatMap((cell) => cell?.prompt ?? []));
    const shared = prompts.size === 1 ? [...prompts][0] : undefined;
    const columns = cells.map((cell, side) => {
      const asked = cell && shared === undefined ? `> ${oneLine(cell.prompt, 200)}\n` : "";
      return {
        heading: title(runs[side]?.label ?? ""),
        text: printable(cell ? (asked + cell.answer).trimEnd() : "(no such turn)"),
      };
    });
    return `${bold(`Turn ${at + 1}${shared === undefined ? "" : `: ${oneLine(shared, 200)}`}`)}\n${sideBySide(columns, process.stdout.columns || 120)}`;
  });
}

function patches({ patches = [] }: Comparison): string[] {
  return patches.map(
    ({ from, to, patch }) =>
      `${bold(`From ${title(from)} to ${title(to)}:`)}\n${colourDiff(patch.trimEnd()) || "The recorded files are the same."}`,
  );
}
