import { CoppiceError } from "../core/errors.ts";
import type { Entry, Lineage } from "../core/message.ts";
import { shortId } from "../core/text.ts";
import { Catalogue, type CatalogueEntry } from "./catalogue.ts";
import { BRANCHES } from "./git/refs.ts";
import { Repository } from "./git/repository.ts";
import { History } from "./history.ts";
import { forgetOutlines } from "./outline.ts";
import { purgeRelatives } from "./purge.ts";
import { forgetIndex } from "./search/index.ts";
import { Session } from "./session.ts";
import type { Store } from "./store.ts";

export interface Trashed {
  id: string;
  name: string;
  path: string;
  workspace: string;
  /** ISO 8601. */
  deletedAt: string;
  messages: number;
  lineage?: Lineage;
}

/** Whether this session was deleted here and not restored. It stays true after the trash is emptied. */
export function wasDeleted(store: Store, id: string): boolean {
  return !/^\.|^$|[/\\\0]/.test(id) && store.disk.stat(tombstone(store, id)) !== undefined;
}

/** The session and its subagents' sessions, however deep. */
export function withSubagents<T extends { id: string; lineage?: Lineage }>(sessions: T[], id: string): T[] {
  const found = new Set(sessions.filter((session) => session.id === id));
  const subtasks = sessions.filter(({ lineage }) => lineage?.relation === "subtask");
  for (const parent of found) for (const child of subtasks) if (child.lineage?.session === parent.id) found.add(child);
  return [...found];
}

/** Throws unless all of these can go to the trash now. */
export function checkDeletable(store: Store, ids: string[]): void {
  const busy = store.turns.busySessions();
  for (const id of ids) {
    if (busy.has(id)) {
      throw new CoppiceError("conflict", `Session ${id} is busy in another process`, {
        hint: "Stop its run, or wait for it to finish.",
      });
    }
    if (store.disk.stat(trashPath(store, id))) {
      throw new CoppiceError("conflict", `An earlier copy of session ${id} is in the trash`, {
        hint: `\`trash empty ${id}\` removes that one.`,
      });
    }
  }
}

export function moveToTrash(store: Store, ids: string[]): void {
  checkDeletable(store, ids);
  // Subagents first: after a crash, deleting their orchestrator again finishes the job.
  for (const id of ids.toReversed()) {
    store.disk.replace(tombstone(store, id), "", store.scratchFolder);
    store.disk.move(store.pathOf(id), trashPath(store, id));
  }
  store.disk.syncFolder(`${store.root}/sessions`);
}

/** Of every workspace, the last one deleted first. */
export function listTrash(store: Store): Trashed[] {
  const describe = ({ id, name, path, workspace, totals, updatedAt }: CatalogueEntry): Trashed => {
    const deletedAt = new Date(store.disk.stat(tombstone(store, id))?.mtimeMs ?? updatedAt).toISOString();
    return { id, name, path, workspace, deletedAt, messages: totals?.messages ?? 0, lineage: totals?.lineage };
  };
  const trashed = catalogueOf(store).entries({ totals: true }).map(describe);
  return trashed.sort((a, b) => b.deletedAt.localeCompare(a.deletedAt));
}

export function restoreFromTrash(store: Store, sessions: Trashed[]): void {
  const present = sessions.find(({ id }) => store.disk.stat(`${store.pathOf(id)}/HEAD`));
  if (present) {
    throw new CoppiceError("conflict", `There is a session ${present.id} already, at ${store.pathOf(present.id)}`, {
      hint: `Nothing was restored. The deleted copy is the repository ${present.path}.`,
    });
  }
  for (const { id, path } of sessions.toReversed()) {
    absorbRemnant(store, store.pathOf(id), path);
    store.disk.move(path, store.pathOf(id));
    store.disk.remove(tombstone(store, id));
  }
  store.disk.syncFolder(`${store.root}/deleted`);
}

/**
 * Removes these for good, with what only they had from their relatives' packs and the cache.
 * `forget` is shown the messages that only they had, to clear other copies of them.
 * They go last, so that a run that is cut short can be repeated. Returns the relatives too damaged to be cleaned.
 */
export function emptyTrash(store: Store, sessions: Trashed[], forget?: (messages: Iterable<Entry>) => void): string[] {
  const { disk } = store;
  const doomed = sessions.map(({ path }) => path);
  const folders = [`${store.root}/sessions`, `${store.root}/trash`];
  const all = folders.flatMap((folder) => disk.list(folder).map((name) => `${folder}/${name}`));
  const { messages, damaged } = purgeRelatives(
    store,
    doomed,
    all.filter((path) => !doomed.includes(path)),
  );
  forget?.(messages);
  store.catalogue.forget();
  catalogueOf(store).forget();
  forgetIndex(store);
  forgetOutlines(store);
  for (const path of doomed) {
    disk.withTemporary(store.scratchFolder, (gone) => {
      disk.move(path, gone);
      disk.removeTree(gone);
    });
  }
  return damaged;
}

/** A chat that still showed a deleted session may have written on where it was. That is kept, on branches of its own. */
function absorbRemnant({ disk }: Store, from: string, into: string): void {
  if (!disk.stat(from)) return;
  const [remnant, whole] = [new Repository(disk, from), new Repository(disk, into)];
  for (const oid of remnant.objects.list()) whole.objects.loose.write(oid, remnant.objects.read(oid));
  for (const tip of remnant.refs.list(BRANCHES).values()) {
    const isHeld = new History(whole.objects).contains(whole.refs.list(BRANCHES).values(), tip);
    if (!isHeld) whole.refs.update(`${BRANCHES}after-delete-${shortId(tip)}`, undefined, tip);
  }
  disk.removeTree(from);
}

function catalogueOf({ disk, root, cacheFolder, turns, now }: Store): Catalogue {
  return new Catalogue(disk, {
    folder: `${root}/trash`,
    file: `${cacheFolder}/trash.json`,
    open: (id, path) => new Session(id, new Repository(disk, path), turns, now),
  });
}

function trashPath(store: Store, id: string): string {
  return `${store.root}/trash/${id}.git`;
}

function tombstone(store: Store, id: string): string {
  return `${store.root}/deleted/${id}`;
}
