import { type Summary, summarise } from "../../agent/summary.ts";
import { transcribe } from "../../agent/transcript.ts";
import type { Attachment, Entry } from "../../core/message.ts";
import { shortId } from "../../core/text.ts";
import { copyHistory, sharedCommits } from "../../store/copy-history.ts";
import type { Chat } from "../chat/chat.ts";
import { modelFor } from "../chat/models.ts";
import { activeAgent } from "../chat/turn.ts";
import { filesCaveat, type Source } from "./merge-source.ts";

export interface MergeOptions {
  verbatim: boolean;
  signal: AbortSignal;
}

/** Writes a two-parent commit, and returns how many messages it stands for. With none, or on failure, it writes nothing. */
export async function merge(chat: Chat, source: Source, { verbatim, signal }: MergeOptions): Promise<number> {
  await chat.stop();
  const session = chat.requireSession();
  const known = sharedCommits(source.session, source.commit, session);
  const added = addedBy(source, known);
  if (added.length === 0) return 0;

  const body: Summary = verbatim
    ? { text: added.map((entry) => transcribe(entry)).join("\n\n") }
    : await chat.run((stopped) => summaryOf(chat, added, AbortSignal.any([signal, stopped])));
  const heading = `Merged from ${source.label} at ${shortId(source.commit)}. ${verbatim ? "Its messages" : "A summary of what it added"}:`;
  const text = [heading, body.text, filesCaveat(source.session, added)].filter(Boolean).join("\n\n");
  const attachments = verbatim ? added.flatMap(imagesOf) : [];
  await chat.move(() => {
    if (source.session.id !== session.id) copyHistory(source.session, source.commit, session, known);
    // The tree stays the first parent's: a merge does nothing to the workspace.
    session.append({ kind: "merge", ...body, text, attachments }, { merged: source.commit });
  });
  return added.length;
}

/** What a model would read of the source's conversation since the merge base, oldest first. */
function addedBy({ session, commit }: Source, known: ReadonlySet<string>): Entry[] {
  const added: Entry[] = [];
  for (const entry of session.history.walk(commit)) {
    if (known.has(entry.commit)) break;
    // A checkpoint repeats what is here in full, and a merge of this branch repeats what it knows.
    const repeats = entry.message.kind === "checkpoint" || known.has(entry.parents[1] ?? "");
    if (!repeats && transcribe(entry, 0) !== undefined) added.push(entry);
  }
  return added.reverse();
}

async function summaryOf(chat: Chat, entries: Entry[], signal: AbortSignal): Promise<Summary> {
  const { ui } = chat;
  ui.progress("Summarising");
  const model = await modelFor(chat, await activeAgent(chat));
  return summarise(model, entries, { signal, onProgress: (notice) => ui.progress(`Summarising: ${notice}`) });
}

function imagesOf({ message }: Entry): Attachment[] {
  return message.attachments?.filter(({ mime }) => mime.startsWith("image/")) ?? [];
}
