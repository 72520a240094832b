import type { Message } from "../core/message.ts";
import { decodeMessage } from "./format/decode.ts";
import { encodeMessage } from "./format/encode.ts";
import { readCommit } from "./git/commit.ts";
import { changesOf, parentsFirst } from "./git/difference.ts";
import type { ObjectWriter } from "./git/object.ts";
import { EMPTY_TREE, editTree, type TreeEntry } from "./git/tree.ts";

/** What changes. Each function returns the very value that it was given if that stays as it is. */
export interface Revision {
  /** Applied to every string of a message, and to paths. */
  text?(text: string): string;
  /** Applied to files and attachments. */
  bytes?(data: Buffer): Buffer;
  message?(message: Message): Message;
  dropsFiles?: boolean;
  /** The new id of another session's commit. */
  elsewhere?(commit: string): string | undefined;
}

/** Fields that say what a message is and where it belongs. They hold no free text. */
const STRUCTURE = new Set(["kind", "event", "session", "lineage", "keep", "subtask", "reason", "stop", "failure"]);

/**
 * Writes commits anew, each as the same change on top of its new parents. The result depends only on the commits and
 * the revision, and a commit that neither affects keeps its id.
 */
export class Rewriter {
  readonly #objects: ObjectWriter;
  readonly #revision: Revision;
  /** New ids by old. What it holds from the start is not entered. */
  readonly renamed: Map<string, string>;

  constructor(objects: ObjectWriter, revision: Revision, renamed = new Map<string, string>()) {
    this.#objects = objects;
    this.#revision = revision;
    this.renamed = renamed;
  }

  /** The commits that `rewrite` would have to write for these tips, parents first. */
  pending(tips: Iterable<string>): string[] {
    const parentsOf = (commit: string): string[] => readCommit(this.#objects, commit).parents;
    return parentsFirst([...tips], (commit) => (this.renamed.has(commit) ? undefined : parentsOf(commit)));
  }

  rewrite(tip: string): string {
    for (const commit of this.pending([tip])) this.renamed.set(commit, this.#rewriteOne(commit));
    return this.renamed.get(tip) ?? tip;
  }

  #rewriteOne(commit: string): string {
    const objects = this.#objects;
    const entry = decodeMessage(objects, commit);
    const parents = entry.parents.map((parent) => this.renamed.get(parent) ?? parent);
    const message = this.#revisedMessage(entry.message);
    const { edits, altered } = this.#revisedFiles(commit);
    // A commit made with stock git has more in it than the message that it reads as.
    const { body } = objects.read(commit);
    const isSame = message === entry.message && !altered && (this.#revision.bytes?.(body) ?? body) === body;
    if (isSame && parents.every((parent, at) => parent === entry.parents[at])) return commit;
    const base = parents[0] ? readCommit(objects, parents[0]).tree : EMPTY_TREE;
    const tree = edits.length > 0 || !parents[0] ? editTree(objects, base, edits) : base;
    return encodeMessage(objects, message, { parents, tree, time: entry.message.time }).commit;
  }

  #revisedMessage(original: Message): Message {
    const { message: revise, elsewhere } = this.#revision;
    let message = this.#revisedValue(revise?.(original) ?? original, STRUCTURE) as Message;
    if (message.kind === "checkpoint" && message.keep) {
      const keep = this.renamed.get(message.keep) ?? message.keep;
      if (keep !== message.keep) message = { ...message, keep };
    }
    if ((message.kind === "session" || message.kind === "origin") && message.lineage?.commit) {
      const { lineage } = message;
      const old = message.lineage.commit;
      const commit = this.renamed.get(old) ?? elsewhere?.(old) ?? old;
      if (commit !== old) message = { ...message, lineage: { ...lineage, commit } };
    }
    return message;
  }

  #revisedValue(value: unknown, untouched?: Set<string>): unknown {
    const { text, bytes } = this.#revision;
    if (typeof value === "string") return text?.(value) ?? value;
    if (Buffer.isBuffer(value)) return bytes?.(value) ?? value;
    if (typeof value !== "object" || value === null) return value;
    const before = Object.entries(value);
    const after = before.map(([key, inner]) => [key, untouched?.has(key) ? inner : this.#revisedValue(inner)]);
    if (after.every(([, inner], at) => inner === before[at]?.[1])) return value;
    return Array.isArray(value) ? after.map(([, inner]) => inner) : Object.fromEntries(after);
  }

  /** Attachments are left out: encoding the message adds them. */
  #revisedFiles(commit: string): { edits: [string, TreeEntry | null][]; altered: boolean } {
    const { text, bytes, dropsFiles } = this.#revision;
    const changes = changesOf(this.#objects, commit).filter(({ path }) => !path.startsWith("attachments/"));
    if (dropsFiles) return { edits: [], altered: changes.length > 0 };
    let altered = false;
    const edits = changes.map(({ path, after }): [string, TreeEntry | null] => {
      // The folder that holds the files is the format's, not the user's.
      const newPath = text ? path.replace(/^(files\/)?(.*)/s, (_, top = "", rest) => top + text(rest)) : path;
      const oid = after && bytes ? this.#revisedBlob(after.oid, bytes) : after?.oid;
      altered ||= newPath !== path || oid !== after?.oid;
      return [newPath, after && oid ? { mode: after.mode, oid } : null];
    });
    return { edits, altered };
  }

  #revisedBlob(oid: string, revise: (data: Buffer) => Buffer): string {
    const { body } = this.#objects.read(oid);
    const revised = revise(body);
    return revised === body ? oid : this.#objects.add("blob", revised);
  }
}
