import { daysBefore } from "../../app/history/dates.ts";
import { gatherStats, type Spending } from "../../app/history/stats.ts";
import { adoptMovedSessions } from "../../app/sessions/resume.ts";
import { oneLine } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { formatCost, formatTokens, UNKNOWN } from "../quantities.ts";
import { bold, dim, table } from "../style.ts";

export default defineCommand({
  summary: "Show tokens and cost by day, model and workspace",
  details: "It counts every branch of every session, and a commit that forks share once.",
  options: {
    days: { type: "number", describe: "Only the last N days" },
    here: { type: "flag", describe: "Only this workspace" },
  },
  async run(context, { days, here }) {
    const { app, ui } = context;
    if (here) await adoptMovedSessions(app, ui);
    const since = days === undefined ? undefined : daysBefore(app.store.now(), days);
    return gatherStats(context, { workspace: here ? app.workspace : undefined, since });
  },
  render({ total, days, models, workspaces }) {
    if (total.requests === 0) return "There are no replies to count.";
    const section = (title: string, rows: string[][]): string[][] => [
      [title, "Requests", "In", "Cached", "Out", "Cost"].map(bold),
      ...rows,
      [],
    ];
    const rows = [
      ...section(
        "Day",
        days.map((spent) => row(spent.day, spent)),
      ),
      ...section(
        "Model",
        models.map((spent) => row(spent.model, spent)),
      ),
      ...section(
        "Workspace",
        workspaces.map((spent) => row(spent.workspace, spent)),
      ),
      row("Total", total).map(bold),
    ];
    const lacking = `Of ${total.requests} requests, ${total.withoutTokens} lack tokens and ${total.withoutCost} a cost.`;
    const note =
      total.withoutTokens + total.withoutCost > 0 ? dim(`\n\n${lacking} A + marks a sum that leaves some out.`) : "";
    return table(rows) + note;
  },
});

function row(label: string | undefined, spent: Spending): string[] {
  const atLeast = (shown: string, lacking: number): string => (lacking > 0 && shown !== UNKNOWN ? `${shown}+` : shown);
  const tokens = [spent.input, spent.cached, spent.output].map((sum) =>
    atLeast(formatTokens(sum), spent.withoutTokens),
  );
  const cost = atLeast(formatCost(spent.cost), spent.withoutCost);
  return [oneLine(label || UNKNOWN, 200), String(spent.requests), ...tokens, cost];
}
