import type { Lineage } from "../core/message.ts";
import { Repository } from "./git/repository.ts";
import type { Session } from "./session.ts";
import type { Store } from "./store.ts";
import { listTrash } from "./trash.ts";

export interface Relative {
  id: string;
  repository: Repository;
}

/**
 * The session, the repositories that `include` picks, and their relatives, in the trash too: what they came from and
 * what came from those, by fork, clone, replay or subtask. Each comes after the one that it descends from.
 */
export function relativesOf(store: Store, session: Session, include: (repository: Repository) => boolean): Relative[] {
  const all: { id: string; path: string; lineage?: Lineage }[] = [...store.list(), ...listTrash(store)];
  const root = session.history.conversation(session.head)[0]?.commit ?? session.head;
  const parents = new Map(all.map(({ id, lineage }) => [id, lineage?.session]));
  // The session between two relatives may be gone, but they still begin with the same commit.
  const belongs = (repository: Repository): boolean => repository.objects.has(root) || include(repository);
  const related = new Set([
    session.id,
    ...all.filter(({ path }) => belongs(new Repository(store.disk, path))).map(({ id }) => id),
  ]);
  for (const id of related) {
    related.add(parents.get(id) ?? id);
    for (const [child, parent] of parents) if (parent === id) related.add(child);
  }
  const depthOf = (id: string): number => {
    const line = new Set([id]);
    for (const member of line) line.add(parents.get(member) ?? member);
    return line.size;
  };
  return all
    .filter(({ id }) => related.has(id))
    .sort((a, b) => depthOf(a.id) - depthOf(b.id))
    .map(({ id, path }) => ({ id, repository: new Repository(store.disk, path) }));
}
