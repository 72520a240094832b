import { confirm, pickOne } from "../../app/interaction.ts";
import { nest } from "../../app/sessions/lineage.ts";
import { listTrash, removeForGood, restoreFromTrash, type Trashed, withSubagents } from "../../app/sessions/trash.ts";
import { CoppiceError } from "../../core/errors.ts";
import { oneLine, plural } from "../../core/text.ts";
import { type CommandContext, defineCommand } from "../command.ts";
import { formatAge } from "../quantities.ts";
import { dim, table, yellow } from "../style.ts";

const LISTED = 20;

export default defineCommand({
  summary: "List deleted sessions, restore one, or empty the trash",
  details: "Emptying cannot be undone. It also removes, from packs that relatives share, what only those sessions had.",
  arguments: {
    action: { describe: "list (the default), restore or empty", optional: true },
    target: { describe: "An id, id prefix or name; without one, empty takes all", optional: true, rest: "text" },
  },
  async run(context, { action = "list", target = context.reference }) {
    const { app, ui, yes } = context;
    if (!["list", "restore", "empty"].includes(action)) {
      const hint = "Usage: trash [list | restore S | empty [S]]";
      throw new CoppiceError("usage", `Unexpected ${JSON.stringify(action)}`, { hint });
    }
    const trashed = listTrash(app.store);
    if (action === "list") return trashed;
    const takesAll = action === "empty" && target === undefined;
    const chosen = takesAll ? trashed : withSubagents(trashed, await findTrashed(context, trashed, target));
    if (action === "restore") restoreFromTrash(app.store, chosen);
    else if (chosen.length > 0) {
      const names = chosen.slice(0, LISTED).map(({ id, name }) => `  ${id}  ${name}`);
      const detail = [...names, ...(chosen.length > LISTED ? ["  …"] : [])].join("\n");
      await confirm(ui, yes, `Remove ${plural(chosen.length, "session")} for good?`, detail);
      for (const id of removeForGood(app, chosen)) {
        ui.notice(
          `Session ${id} is damaged, so its packs were left alone and may still hold removed messages.`,
          "warning",
        );
      }
    }
    return chosen.map((session) => ({
      ...session,
      path: action === "restore" ? app.store.pathOf(session.id) : session.path,
    }));
  },
  render(sessions, { action }) {
    if (sessions.length === 0) return "The trash is empty.";
    if (action === "restore") return `Restored ${sessions[0]?.name} (${sessions[0]?.id}).`;
    if (action === "empty") return `Removed ${plural(sessions.length, "session")} for good.`;
    return table(
      nest(sessions).map(({ prefix, item: { id, name, deletedAt, workspace } }) => [
        yellow(id),
        prefix + oneLine(name, 50),
        dim(`deleted ${formatAge(Date.parse(deletedAt))}`),
        dim(workspace),
      ]),
    );
  },
});

async function findTrashed({ ui }: CommandContext, trashed: Trashed[], reference?: string): Promise<string> {
  const wanted = reference?.trim().toLowerCase();
  const exact = trashed.filter(({ id, name }) => id === reference || name === reference);
  const near = trashed.filter(({ id, name }) => !wanted || id.startsWith(wanted) || name.toLowerCase() === wanted);
  const matches = exact.length > 0 ? exact : near;
  if (wanted && matches.length === 1 && matches[0]) return matches[0].id;
  const choices = matches.map(({ id, name, workspace }) => ({ value: id, id, label: name, detail: workspace }));
  const empty = wanted ? `There is no session ${JSON.stringify(reference)} in the trash` : "The trash is empty";
  return pickOne(ui, { title: "Which deleted session", choices, empty }, "Give its id.");
}
