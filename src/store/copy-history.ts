import { readCommit } from "./git/commit.ts";
import { commitsBeyond } from "./git/difference.ts";
import type { ObjectReader } from "./git/object.ts";
import { reachable } from "./git/reachable.ts";
import type { Session } from "./session.ts";

/**
 * Where the history of `commit` meets what `target`'s head leads to: all of these are in both, and none is missed of
 * the commit's own conversation back to the first of them, nor of what was merged into that part.
 * Only what the two sides added since they parted is read.
 */
export function sharedCommits(source: Session, commit: string, target: Session): Set<string> {
  const [theirs, ours] = [source.repository.objects, target.repository.objects];
  const objects: ObjectReader = theirs === ours ? ours : { read: (oid) => (ours.has(oid) ? ours : theirs).read(oid) };
  const parentsOf = (oid: string): string[] => readCommit(objects, oid).parents;
  // What the head leads to, among the descendants of `bases`, is exactly what this walk finds of them.
  const heldAfter = (bases: string[]): Set<string> => new Set(commitsBeyond(objects, [target.head], bases));

  const maybeNew = new Set(commitsBeyond(objects, [commit], [target.head]));
  const parents = new Map(Array.from(maybeNew, (oid) => [oid, parentsOf(oid)]));
  const shared = new Set([commit, ...[...parents.values()].flat()].filter((oid) => !maybeNew.has(oid)));
  const line: string[] = [];
  let base: string | undefined = commit;
  for (; base && maybeNew.has(base); base = parents.get(base)?.[0]) line.push(base);
  const held = line.length > 0 ? heldAfter(base ? [base] : []) : new Set();
  for (const oid of line) {
    if (held.has(oid)) return shared.add(oid);
    const merged = parents.get(oid)?.[1];
    if (merged && maybeNew.has(merged) && heldAfter(parentsOf(merged)).has(merged)) shared.add(merged);
  }
  return shared;
}

/** Gives `target` all that `commit` needs, so that it stands alone. `known` are commits that its branches hold. */
export function copyHistory(source: Session, commit: string, target: Session, known: ReadonlySet<string>): void {
  const { objects } = source.repository;
  // Merely having an object is not enough: emptying the trash may take away one that no branch holds.
  const held = reachable(target.repository.objects, [target.history.entry(target.head).tree]);
  const batch = target.batch();
  for (const [oid, type] of reachable(objects, [commit], (oid) => known.has(oid) || held.has(oid))) {
    batch.objects.add(type, objects.read(oid).body);
  }
  target.save(batch);
}
