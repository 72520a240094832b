import type { FileState } from "../core/files.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { objectId } from "./git/object.ts";
import type { Session } from "./session.ts";

/** Neither a branch nor a tag, so it is never pushed. One commit a prompt, with the uncommitted files under `files/`. */
export const SNAPSHOTS_REF = "refs/coppice/workspace";

const TITLE = "Uncommitted changes at prompt ";

/** Only what differs from the previous snapshot is written. */
export function saveSnapshot(session: Session, prompt: string, { files, omitted, complete }: Snapshot): void {
  const deleted = [...files.keys()].filter((path) => !files.get(path));
  const text = `${TITLE}${prompt}\n${JSON.stringify({ deleted, omitted, complete })}`;
  const { refs } = session.repository;
  for (;;) {
    const previous = refs.read(SNAPSHOTS_REF);
    const stored = previous ? session.history.changes(undefined, previous) : [];
    const held = new Map(stored.map(({ path, after }) => [path, after]));
    const edits: FileState[] = [...held.keys()]
      .filter((path) => !files.get(path))
      .map((path) => ({ path, content: null }));
    for (const [path, content] of files) {
      const old = held.get(path);
      const isHeld =
        content &&
        old?.mode === content.mode &&
        old.blob === objectId({ type: "blob", body: Buffer.from(content.data) });
      if (content && !isHeld) edits.push({ path, content });
    }
    const batch = session.batch();
    const commit = batch.add(previous ? [previous] : [], { kind: "files", text }, edits);
    session.save(batch);
    if (refs.update(SNAPSHOTS_REF, previous, commit)) return;
  }
}

/** The way to each snapshot that this repository holds, by the prompt's commit. */
export function snapshotsIn({ history, repository }: Session): [string, () => Snapshot][] {
  return Array.from(history.walk(repository.refs.read(SNAPSHOTS_REF)), ({ commit, message }) => {
    const [title = "", json = ""] = message.text.split("\n");
    const read = (): Snapshot => {
      const { deleted, omitted, complete } = JSON.parse(json) as Omit<Snapshot, "files"> & { deleted: string[] };
      const files: Snapshot["files"] = new Map(deleted.map((path) => [path, null]));
      for (const { path, after } of history.changes(undefined, commit)) files.set(path, after);
      return { files, omitted, complete };
    };
    return [title.slice(TITLE.length), read];
  });
}
