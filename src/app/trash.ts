import { plural } from "../core/text.ts";
import { checkDeletable, moveToTrash, withSubagents } from "../store/trash.ts";
import type { Chat } from "./chat.ts";
import { confirm } from "./interaction.ts";

export { emptyTrash, listTrash, restoreFromTrash, type Trashed, withSubagents } from "../store/trash.ts";

/** Asks, then moves a session and its subagents' to the trash. If the chat shows one of them, it starts afresh. */
export async function deleteSession(chat: Chat, id: string, yes: boolean): Promise<{ id: string; deleted: string[] }> {
  const { store } = chat.app;
  const [session, ...subagents] = withSubagents(store.list(), id);
  const along = subagents.length > 0 ? `, with ${plural(subagents.length, "subagent session")}` : "";
  await confirm(chat.ui, yes, `Delete ${JSON.stringify(session?.name || id)} (${id})${along}?`);

  const isOpen = [id, ...subagents.map((subagent) => subagent.id)].includes(chat.session?.id ?? "");
  if (isOpen) await chat.close();
  // The run may have started another subagent while the question was open.
  const deleted = withSubagents(store.list(), id).map((doomed) => doomed.id);
  checkDeletable(store, deleted);
  if (isOpen) await chat.open(undefined);
  moveToTrash(store, deleted);
  return { id, deleted };
}
