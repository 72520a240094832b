import type { ObjectReader, ObjectWriter } from "./git/object.ts";
import type { Objects } from "./git/objects.ts";
import { reachable } from "./git/reachable.ts";

/** Adds to `batch` these commits, and whatever they lead to that `present` lacks. Nothing else of `source` is taken. */
export function takeObjects(source: ObjectReader, commits: string[], batch: ObjectWriter, present?: Objects): void {
  // A commit that is present may be a leftover in a relative's pack, without its tree.
  const wanted = new Set(commits);
  const isKnown = (oid: string): boolean => !wanted.has(oid) && (present?.has(oid) ?? false);
  for (const oid of reachable(source, commits, isKnown).keys()) {
    const { type, body } = source.read(oid);
    if (!present?.has(oid)) batch.add(type, body);
  }
}
