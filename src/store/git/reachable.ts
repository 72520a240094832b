import { readCommit } from "./commit.ts";
import type { ObjectReader, ObjectType } from "./object.ts";
import { FOLDER_MODE, readTree } from "./tree.ts";

/** Every object that the tips lead to, without entering those for which `known` holds. Blobs are not read. */
export function reachable(
  objects: ObjectReader,
  tips: Iterable<string>,
  known: (oid: string) => boolean = () => false,
): Map<string, ObjectType> {
  const found = new Map<string, ObjectType>();
  const pending = Array.from(tips, (oid): [string, ObjectType] => [oid, objects.read(oid).type]);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [oid, type] = next;
    if (found.has(oid) || known(oid)) continue;
    found.set(oid, type);
    if (type === "commit") {
      const { tree, parents } = readCommit(objects, oid);
      for (const parent of parents) pending.push([parent, "commit"]);
      pending.push([tree, "tree"]);
    } else if (type === "tree") {
      for (const entry of readTree(objects, oid).values()) {
        pending.push([entry.oid, entry.mode === FOLDER_MODE ? "tree" : "blob"]);
      }
    } else if (type === "tag") {
      const target = objects.read(oid).body.toString("latin1", 7, 47);
      pending.push([target, objects.read(target).type]);
    }
  }
  return found;
}
