import type { ComparedRun } from "../app/replay/compare.ts";
import type { Figure } from "../app/replay/run-summary.ts";
import { oneLine } from "../core/text.ts";
import { formatCost, formatDuration, formatTokens, UNKNOWN } from "./quantities.ts";

/** The table of `sdiff`, for a terminal or a page. Each row is a name, then a cell for each run. */
export function figureRows(runs: ComparedRun[]): string[][] {
  const row = (name: string, cell: (run: ComparedRun) => string | number | null): string[] => [
    name,
    ...runs.map((run) => String(cell(run) ?? UNKNOWN)),
  ];
  return [
    row("model", ({ models }) => oneLine(models.join(", "), 60) || null),
    row("agent turns", ({ agentTurns }) => agentTurns),
    row("tool calls", ({ toolCalls }) => toolCalls),
    ...(runs.some(({ subagents }) => subagents > 0) ? [row("subagents", ({ subagents }) => subagents)] : []),
    row("files modified", ({ filesModified }) => filesModified),
    row(
      "tokens (in/out)",
      (run) => `${figure(run, "inputTokens", formatTokens)} / ${figure(run, "outputTokens", formatTokens)}`,
    ),
    row("cache reads", (run) => figure(run, "cachedTokens", formatTokens)),
    row("cost", (run) => figure(run, "cost", formatCost)),
    row("time", (run) => figure(run, "durationMs", formatDuration)),
    row("verify failures", ({ verifyFailures }) => verifyFailures),
    row("outcome", ({ outcome }) => outcome),
  ];
}

function figure(run: ComparedRun, key: Figure, format: (value: number | undefined) => string): string {
  return run.atLeast[key] === undefined ? format(run[key] ?? undefined) : `${UNKNOWN} (≥ ${format(run.atLeast[key])})`;
}
