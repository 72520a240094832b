import { basename } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import type { Entry } from "../core/message.ts";
import { decodeMessage } from "./format/decode.ts";
import { damaged, type ObjectReader, type ObjectType, OID, unlessDamaged } from "./git/object.ts";
import { removeObjects } from "./git/packing.ts";
import { reachable } from "./git/reachable.ts";
import { Repository } from "./git/repository.ts";
import type { Store } from "./store.ts";

export interface Purged {
  /** The commits that only the doomed repositories had. They can be read for as long as those are there. */
  messages: Iterable<Entry>;
  /** The ids of the relatives that are damaged, and were left alone. */
  damaged: string[];
}

/**
 * A fork starts with links to all of its parent's packs, so it holds messages that are not its own.
 * This removes from `others` what the `doomed` repositories reach and none of their relatives does.
 */
export function purgeRelatives(store: Store, doomed: string[], others: string[]): Purged {
  const open = (path: string): Repository => new Repository(store.disk, path);
  const sources = doomed.map(open);
  const unwanted = new Map(sources.flatMap((source) => [...(held(source) ?? everything(source))]));
  const isRelative = (path: string): boolean =>
    open(path)
      .objects.list()
      .some((oid) => unwanted.get(oid) === "commit");

  const relatives: string[] = [];
  const unreadable: string[] = [];
  for (const path of others.filter(isRelative)) {
    const needed = held(open(path));
    for (const oid of needed?.keys() ?? []) unwanted.delete(oid);
    (needed ? relatives : unreadable).push(path);
  }
  const holders = relatives.filter((path) =>
    open(path)
      .objects.list()
      .some((oid) => unwanted.has(oid)),
  );
  const oids = new Set(unwanted.keys());
  for (const path of holders) {
    // A turn may be writing the same file or attachment again, which no ref shows yet.
    if (store.turns.busySessions().has(idOf(path))) {
      throw new CoppiceError(
        "conflict",
        `Session ${idOf(path)} shares storage with what is in the trash, and is busy`,
        {
          hint: "Empty the trash when its run has finished.",
        },
      );
    }
    removeUnneeded(open(path), oids, sources);
  }
  return { messages: messagesAmong(sources, unwanted), damaged: unreadable.map(idOf) };
}

function* messagesAmong(sources: Repository[], wanted: Map<string, ObjectType>): Generator<Entry> {
  for (const { objects } of sources) {
    for (const oid of objects.list()) {
      const entry = wanted.get(oid) === "commit" && unlessDamaged(() => decodeMessage(objects, oid));
      if (entry) yield entry;
    }
  }
}

/** Looks again afterwards, and puts back whatever a message that was written meanwhile needs. */
function removeUnneeded(repository: Repository, oids: Set<string>, sources: Repository[]): void {
  const { objects } = repository;
  // What is loose there, the relative wrote itself.
  const loose = new Set(objects.loose.list());
  removeObjects(objects, new Set([...oids].filter((oid) => !loose.has(oid))));
  const sourceOf = (oid: string): ObjectReader =>
    (oids.has(oid) && sources.find((source) => source.objects.has(oid))?.objects) || objects;
  const either: ObjectReader = { read: (oid) => sourceOf(oid).read(oid) };
  for (const oid of reachable(either, tipsOf(repository)).keys()) {
    if (oids.has(oid)) objects.loose.write(oid, either.read(oid));
  }
}

/** Undefined if damage hides some of it. */
function held(repository: Repository): Map<string, ObjectType> | undefined {
  return unlessDamaged(() => reachable(repository.objects, tipsOf(repository)));
}

/** Any of them may be a commit. */
function everything({ objects }: Repository): Map<string, ObjectType> {
  return new Map(objects.list().map((oid) => [oid, "commit"]));
}

function tipsOf({ refs, path }: Repository): string[] {
  const tips = [...refs.list().values()];
  if (tips.length < refs.names().length) throw damaged(`A ref is unreadable in ${path}`);
  const head = refs.head();
  return OID.test(head) ? [head, ...tips] : tips;
}

function idOf(path: string): string {
  return basename(path, ".git");
}
