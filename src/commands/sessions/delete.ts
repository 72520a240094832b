import { confirm } from "../../app/interaction.ts";
import { plural } from "../../core/text.ts";
import { checkDeletable, moveToTrash, withSubagents } from "../../store/trash.ts";
import { type CommandContext, defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Move a session to the trash, with its subagents' sessions",
  details: "Its forks and clones are not affected. `trash restore` brings it back.",
  arguments: { target: { describe: "An id, id prefix or name; by default this session", optional: true, rest: "text" } },
  async run(context, { target = context.reference }) {
    // By id alone, so that a damaged session can be deleted too.
    return deleteSession(context, target === undefined ? (await context.session()).id : context.app.store.find(target));
  },
  render: ({ id }) => `Moved to the trash. \`trash restore ${id}\` brings it back.`,
});

export async function deleteSession(
  { app: { store }, chat, ui, yes }: CommandContext,
  id: string,
): Promise<{ id: string; deleted: string[] }> {
  const [session, ...subagents] = withSubagents(store.list(), id);
  const along = subagents.length > 0 ? `, with ${plural(subagents.length, "subagent session")}` : "";
  await confirm(ui, yes, `Delete ${JSON.stringify(session?.name || id)} (${id})${along}?`);

  const isOpen = [id, ...subagents.map((subagent) => subagent.id)].includes(chat.session?.id ?? "");
  if (isOpen) await chat.close();
  // The run may have started another subagent while the question was open.
  const deleted = withSubagents(store.list(), id).map((doomed) => doomed.id);
  checkDeletable(store, deleted);
  if (isOpen) await chat.open(undefined);
  moveToTrash(store, deleted);
  return { id, deleted };
}
