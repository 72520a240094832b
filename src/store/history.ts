import { type Entry, isKind } from "../core/message.ts";
import { decodeMessage } from "./format/decode.ts";
import { FILES, type StoredFile, storedFile, storedPath, workspacePath } from "./format/layout.ts";
import { readCommit } from "./git/commit.ts";
import type { ObjectReader } from "./git/object.ts";
import { asFile, asFolder, diffTrees, EMPTY_TREE, findInTree } from "./git/tree.ts";

export interface StoredChange {
  path: string;
  before: StoredFile | null;
  after: StoredFile | null;
}

/** Reads messages and files by commit id. It knows no branches, and everything it returns is immutable. */
export class History {
  /** Set by `context`, which always reads a root or a checkpoint, and so would have refused a newer format. */
  hasReadFormat = false;
  readonly #objects: ObjectReader;

  constructor(objects: ObjectReader) {
    this.#objects = objects;
  }

  entry(commit: string): Entry {
    return decodeMessage(this.#objects, commit);
  }

  /** The conversation from `commit` back to the root, read as far as it is consumed. */
  *walk(commit: string | undefined): Generator<Entry> {
    for (let next = commit; next; ) {
      const entry = this.entry(next);
      yield entry;
      next = entry.parents[0];
    }
  }

  /** The whole conversation up to `commit`, oldest first. */
  conversation(commit: string): Entry[] {
    return [...this.walk(commit)].reverse();
  }

  /**
   * The live context at `commit`, oldest first: what the newest checkpoint kept, that checkpoint, and all after it.
   * Nothing older is read, and older checkpoints among the kept messages are left out.
   */
  context(commit: string): Entry[] {
    const entries: Entry[] = [];
    let keep: string | undefined;
    for (const entry of this.walk(commit)) {
      if (!isKind(entry, "checkpoint")) entries.push(entry);
      else if (keep === undefined) {
        entries.push(entry);
        keep = entry.message.keep ?? entry.commit;
      }
      if (entry.commit === keep) break;
    }
    this.hasReadFormat = true;
    return entries.reverse();
  }

  /** Every message that the tips lead to, short of those that are `known`. Parents come before their children. */
  graph(tips: Iterable<string>, known?: (commit: string) => boolean): Entry[] {
    return this.mapGraph(tips, (entry) => entry, known);
  }

  /** The same, holding only what `keep` takes of each, so that a long session's text is never in memory at once. */
  mapGraph<T extends object>(
    tips: Iterable<string>,
    keep: (entry: Entry) => T,
    known: (commit: string) => boolean = () => false,
  ): T[] {
    const visited = new Set<string>();
    const ordered: T[] = [];
    const pending: (string | T)[] = [...tips].reverse();
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (typeof next !== "string") ordered.push(next);
      else if (!visited.has(next) && !known(next)) {
        visited.add(next);
        const entry = this.entry(next);
        pending.push(keep(entry), ...entry.parents.toReversed());
      }
    }
    return ordered;
  }

  /** Whether `commit` is one of the tips or leads up to one. */
  contains(tips: Iterable<string>, commit: string): boolean {
    // A set visits what is added while it is iterated: a breadth-first search, quick when the commit is near.
    const ancestors = new Set(tips);
    for (const ancestor of ancestors) {
      if (ancestors.has(commit)) return true;
      for (const parent of readCommit(this.#objects, ancestor).parents) ancestors.add(parent);
    }
    return false;
  }

  /** A file of the `files/` tree; null if the agent never touched it or it was deleted. */
  file(commit: string, path: string): StoredFile | null {
    const { tree } = readCommit(this.#objects, commit);
    return storedFile(this.#objects, asFile(findInTree(this.#objects, tree, storedPath(path))));
  }

  /** How `files/` differs between two commits. From `undefined`, that is every file. */
  changes(from: string | undefined, to: string): StoredChange[] {
    const objects = this.#objects;
    const files = (commit: string | undefined): string =>
      commit ? asFolder(findInTree(objects, readCommit(objects, commit).tree, FILES)) : EMPTY_TREE;
    return Array.from(diffTrees(objects, files(from), files(to)), ({ path, before, after }) => ({
      path: workspacePath(path),
      before: storedFile(objects, before),
      after: storedFile(objects, after),
    }));
  }
}
