import type { FileState } from "../core/files.ts";
import type { Message } from "../core/message.ts";
import { encodeMessage } from "./format/encode.ts";
import { readCommit } from "./git/commit.ts";
import type { ObjectReader } from "./git/object.ts";
import { ObjectBatch } from "./git/object-batch.ts";

export type Clock = () => number;

/** New commits in any shape, held in memory until they are saved together. */
export class Batch {
  readonly objects: ObjectBatch;
  readonly #now: Clock;
  readonly #trees = new Map<string, string>();

  constructor(now: Clock, stored?: ObjectReader) {
    this.objects = new ObjectBatch(stored);
    this.#now = now;
  }

  /** Returns the commit's id. Its tree is the first parent's, with `files` applied. */
  add(parents: string[], message: Message, files?: FileState[]): string {
    const [first] = parents;
    const { commit, tree } = encodeMessage(this.objects, message, {
      parents,
      tree: first && (this.#trees.get(first) ?? readCommit(this.objects, first).tree),
      time: message.time ?? this.#now(),
      files,
    });
    this.#trees.set(commit, tree);
    return commit;
  }
}
