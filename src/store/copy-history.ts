import { reachable } from "./git/reachable.ts";
import type { Session } from "./session.ts";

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
