import { hasCode } from "../../core/errors.ts";
import { readCommit } from "./commit.ts";
import type { ObjectReader, ObjectType } from "./object.ts";
import { FOLDER_MODE, readTree } from "./tree.ts";

/** A tip's type is known only once it is read. */
type Link = [oid: string, type?: ObjectType];

/**
 * Every object that the tips lead to, without entering those for which `known` holds. Blobs are not read.
 * One that cannot be read goes to `onLost` and is left out; without `onLost` it is an error.
 */
export function reachable(
  objects: ObjectReader,
  tips: Iterable<string>,
  known: (oid: string) => boolean = () => false,
  onLost?: (oid: string) => void,
): Map<string, ObjectType> {
  const found = new Map<string, ObjectType>();
  const pending = Array.from(tips, (oid): Link => [oid]);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [oid] = next;
    if (found.has(oid) || known(oid)) continue;
    try {
      const type = next[1] ?? objects.read(oid).type;
      for (const link of linksOf(objects, oid, type)) pending.push(link);
      found.set(oid, type);
    } catch (error) {
      if (!onLost || !hasCode(error, "damaged")) throw error;
      onLost(oid);
    }
  }
  return found;
}

function linksOf(objects: ObjectReader, oid: string, type: ObjectType): Link[] {
  if (type === "blob") return [];
  if (type === "tag") return [[objects.read(oid).body.toString("latin1", 7, 47)]];
  if (type === "tree") {
    return Array.from(readTree(objects, oid).values(), (entry) => [
      entry.oid,
      entry.mode === FOLDER_MODE ? "tree" : "blob",
    ]);
  }
  const { tree, parents } = readCommit(objects, oid);
  return [...parents.map((parent): Link => [parent, "commit"]), [tree, "tree"]];
}
