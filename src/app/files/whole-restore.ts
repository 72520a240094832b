// Several files cannot be replaced at once. A restore first notes what they hold, so that it can be taken back: at once
// if it fails, and when its session is next opened if it was killed.
import { dirname, join } from "node:path";
import type { FileChange, FileContent } from "../../core/files.ts";
import { plural } from "../../core/text.ts";
import { bestEffort } from "../../store/disk.ts";
import { GIT_MODES, storedFile } from "../../store/format/layout.ts";
import { objectId } from "../../store/git/object.ts";
import type { TreeEntry } from "../../store/git/tree.ts";
import { isRunning } from "../../store/processes.ts";
import type { Session } from "../../store/session.ts";
import { readFileState, writeFileStates } from "../../workspace/index.ts";
import type { App } from "../app.ts";
import type { Interaction } from "../interaction.ts";
import { restoreNotePath } from "../sessions/resume.ts";

const TEMPORARY = /^\.coppice-[0-9a-f-]{36}\.tmp$/;

interface Note {
  pid: number;
  root: string;
  files: { path: string; before?: TreeEntry; after?: TreeEntry }[];
}

/** Writes all of these files, or none. */
export function writeWhole(app: App, session: Session, root: string, writes: FileChange[]): void {
  if (writes.length === 0) return;
  const files = writes.map(({ path, before, after }) => ({ path, before: entryOf(before), after: entryOf(after) }));
  const note: Note = { pid: process.pid, root, files };
  const batch = session.batch();
  for (const { before } of writes) if (before) batch.objects.add("blob", Buffer.from(before.data));
  session.save(batch);
  try {
    app.store.disk.replace(restoreNotePath(app, session.id), JSON.stringify(note));
    writeFileStates(
      root,
      writes.map(({ path, after }) => ({ path, content: after })),
    );
    discard(app, session);
  } catch (error) {
    bestEffort(() => takeBack(app, session, note));
    throw error;
  }
}

export function takeBackInterrupted(app: App, ui: Interaction, session: Session, noted: Buffer): void {
  const note = JSON.parse(noted.toString()) as Note;
  if (note.pid !== process.pid && isRunning(note.pid)) return;
  const undone = takeBack(app, session, note);
  const outcome =
    undone === undefined
      ? "Some have been edited since, so all are left as they are."
      : `${plural(undone, "file")} had been changed, and all are as before it again.`;
  ui.notice(`A restore of files in ${note.root} was cut short. ${outcome}`, "warning");
}

/** Returns how many files it put back, or undefined if somebody has worked on them since. */
function takeBack(app: App, session: Session, { root, files }: Note): number | undefined {
  for (const folder of new Set(files.map(({ path }) => dirname(join(root, path))))) {
    for (const name of app.disk.list(folder)) if (TEMPORARY.test(name)) app.disk.remove(join(folder, name));
  }
  const states = files.map((file) => ({ ...file, now: entryOf(readFileState(root, file.path)) }));
  const changed = states.filter(({ now, before }) => !isSame(now, before));
  const isUntouched = changed.every(({ now, after }) => isSame(now, after));
  const { objects } = session.repository;
  if (isUntouched)
    writeFileStates(
      root,
      changed.map(({ path, before }) => ({ path, content: storedFile(objects, before) })),
    );
  discard(app, session);
  return isUntouched ? changed.length : undefined;
}

/** Durably: a note that came back after a power cut would undo a restore that was finished. */
function discard(app: App, { id }: Session): void {
  const path = restoreNotePath(app, id);
  app.store.disk.remove(path);
  app.store.disk.syncFolder(dirname(path));
}

function entryOf(content: FileContent | null): TreeEntry | undefined {
  if (!content) return undefined;
  return { mode: GIT_MODES[content.mode], oid: objectId({ type: "blob", body: Buffer.from(content.data) }) };
}

function isSame(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}
