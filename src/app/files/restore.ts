// Restoring files. A command works out where it is going, calls `restoreFiles` BEFORE it moves, and moves only if
// that returns: a refusal or a failure throws, with files and position as they were. `to` is
//
//   rewind, undo, fork --before     the prompt's own commit (not its parent): files as they were when it was sent
//   checkout, redo, fork --at       the commit that it goes to
//   a rewind of files only          the prompt's commit, with `staying: true`, and no move follows
//
// Hand edits are first saved in `files` commits on the branch that is being left, so read `session.head` again
// afterwards. Nothing is added to the branch that is arrived at. For `redo` to bring hand edits back, it must go to the
// very end of a turn, the `files` commits there included, and must not take such commits for new work.

import { type FileChange, sameContent } from "../../core/files.ts";
import { oneLine, plural, shortId } from "../../core/text.ts";
import type { Chat } from "../chat/chat.ts";
import { confirm } from "../interaction.ts";
import { planRestore, type RestorePlan } from "./restore-plan.ts";
import { writeWhole } from "./whole-restore.ts";

const LISTED = 40;

export interface Restored {
  /** The files that were written or removed. */
  paths: string[];
  /** Restoring to this commit brings back what was overwritten. */
  undo: string;
}

/** Previews, asks, saves what it will overwrite, and writes. It tells the user what it did. */
export async function restoreFiles(
  chat: Chat,
  { to, yes, staying }: { to: string; yes: boolean; staying?: boolean },
): Promise<Restored> {
  const { app, ui } = chat;
  const session = chat.requireSession();
  const root = chat.options.root ?? app.workspace;
  const elsewhere =
    session.workspace === app.workspace ? [] : [`This session is from ${session.workspace || "another workspace"}.`];

  let plan = await planRestore(app, session, to, root);
  // The files may change while the question is open; what is written is always what was agreed to.
  for (let agreed: RestorePlan | undefined; !agreed || !sameWrites(agreed, plan); ) {
    agreed = plan;
    const question = `Restore ${plural(plan.writes.length, "file")} in ${root}?`;
    const mayHaveChanged = chat.running || (!yes && plan.writes.length > 0);
    if (plan.writes.length > 0) await confirm(ui, yes, question, [...elsewhere, ...preview(plan)].join("\n"));
    await chat.close();
    if (mayHaveChanged) plan = await planRestore(app, session, to, root);
  }

  const { writes, unrecorded } = plan;
  if (unrecorded.length > 0)
    chat.record({ kind: "files", text: listing("As found before a restore", unrecorded) }, unrecorded);
  const undo = session.head;
  writeWhole(app, session, root, writes);
  if (writes.length === 0) ui.notice(["No file needs restoring.", ...preview(plan)].join("\n"));
  else {
    if (staying) {
      chat.record({ kind: "files", text: listing(`Restored as of ${shortId(to)}`, writes) }, writes);
      const text = listing("The user restored these files to an earlier state", writes.slice(0, LISTED));
      chat.record({ kind: "event", event: "context", text });
    }
    ui.notice(`Restored ${plural(writes.length, "file")}. \`checkout ${shortId(undo)} --files\` takes that back.`);
  }
  return { paths: writes.map(({ path }) => path), undo };
}

function sameWrites(a: RestorePlan, b: RestorePlan): boolean {
  const isSame = ({ path, before, after }: FileChange, other?: FileChange): boolean =>
    path === other?.path && sameContent(before, other.before) && sameContent(after, other.after);
  return a.writes.length === b.writes.length && a.writes.every((write, at) => isSame(write, b.writes[at]));
}

function listing(title: string, changes: FileChange[]): string {
  return `${title}:\n${changes.map(({ path }) => path).join("\n")}`;
}

function preview({ writes, leftAlone, notCaptured }: RestorePlan): string[] {
  const describe = ({ path, before, after }: FileChange): string =>
    `${after ? (before ? "change" : "create") : "delete"} ${path}`;
  const section = (title: string, rows: string[]): string[] => {
    const more = rows.length > LISTED ? [`and ${rows.length - LISTED} more`] : [];
    return rows.length > 0
      ? [title, ...[...rows.slice(0, LISTED), ...more].map((row) => `  ${oneLine(row, 300)}`)]
      : [];
  };
  return [
    ...section("The restore will:", writes.map(describe)),
    ...section(
      "Edited by hand since, and saved in the session first:",
      writes.filter(({ editedByHand }) => editedByHand).map(({ path }) => path),
    ),
    ...section("Left as they are:", leftAlone),
    ...section("Changed, but not captured, so not restored:", notCaptured),
  ];
}
