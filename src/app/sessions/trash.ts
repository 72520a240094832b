import type { Entry } from "../../core/message.ts";
import { oneLine, plural } from "../../core/text.ts";
import { unlessDamaged } from "../../store/git/object.ts";
import { LONGEST_NAME } from "../../store/session.ts";
import { checkDeletable, emptyTrash, moveToTrash, type Trashed, withSubagents } from "../../store/trash.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import { confirm } from "../interaction.ts";
import { forgetCopies } from "./forget.ts";

export { listTrash, restoreFromTrash, type Trashed, withSubagents } from "../../store/trash.ts";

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

/** Also drops their transcripts, and from the prompt history what only they held. Returns the relatives left uncleaned. */
export function removeForGood(app: App, sessions: Trashed[]): string[] {
  return emptyTrash(app.store, sessions, (messages) => {
    const said = new Set<string>();
    for (const entry of messages) said.add(keyOf(unlessDamaged(() => typedIn(entry)) ?? ""));
    said.delete("");
    const ids = sessions.map(({ id }) => id);
    forgetCopies(app, ids, (typed) => (readingsOf(typed).some((text) => said.has(keyOf(text))) ? undefined : typed));
  });
}

/** What a person typed to get this message: a prompt, a name or a `!command`. */
function typedIn({ message }: Entry): string | undefined {
  if (message.kind === "user" || (message.kind === "event" && message.event === "name")) return message.text;
  return message.kind === "event" && message.event === "shell" ? message.text.split("\n", 1)[0] : undefined;
}

/** The ways in which a line may have been stored. `@plan TEXT` and `/new --agent plan TEXT` leave only their end. */
function readingsOf(typed: string): string[] {
  const line = typed.trim();
  if (line.startsWith("!")) return [line, `$ ${line.slice(1).trim().split("\n", 1)[0]}`];
  const gaps = /^[@/]/.test(line) ? [...line.matchAll(/\s+/g)] : [];
  return [
    line,
    ...gaps.map(({ index }) =>
      line
        .slice(index)
        .trim()
        .replace(/^(["'])(.*)\1$/s, "$2"),
    ),
  ];
}

/** As much of a text as a name keeps of it. */
function keyOf(text: string): string {
  return oneLine(text, LONGEST_NAME);
}
