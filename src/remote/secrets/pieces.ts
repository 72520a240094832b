import { changesOf } from "../../store/git/difference.ts";
import type { ObjectReader } from "../../store/git/object.ts";

export interface Piece {
  data: Buffer;
  commit?: string;
  /** The file or attachment, if it is not the message itself. */
  path?: string;
}

/** All that these commits add: their own text, and each new file's path and content. */
export function* piecesOf(objects: ObjectReader, commits: Iterable<string>): Generator<Piece> {
  const seen = new Set<string>();
  for (const commit of commits) {
    yield { commit, data: objects.read(commit).body };
    for (const { path, after } of changesOf(objects, commit)) {
      if (!after) continue;
      yield { commit, path, data: Buffer.from(path) };
      if (!seen.has(after.oid)) yield { commit, path, data: objects.read(after.oid).body };
      seen.add(after.oid);
    }
  }
}
