import { Repository } from "../store/git/repository.ts";
import type { Store } from "../store/store.ts";

/** A session and its subagents' sessions, which travel together: each id with its orchestrator's, parents first. */
export type Family = Map<string, string | undefined>;

/** The families of these sessions, each session in one only. One that is not here stands alone. */
export function familiesOf(store: Store, ids: string[]): Family[] {
  const workspaces = new Set(ids.flatMap((id) => (store.has(id) ? workspaceOf(store, id) : [])));
  const parents = new Map<string, string>();
  const children = new Map<string, string[]>();
  // Only what a session says of itself counts: a pulled one must not be able to claim one of ours.
  for (const { id, totals } of [...workspaces].flatMap((workspace) =>
    store.catalogue.entries({ workspace, totals: true }),
  )) {
    if (totals?.lineage?.relation !== "subtask") continue;
    parents.set(id, totals.lineage.session);
    children.set(totals.lineage.session, [...(children.get(totals.lineage.session) ?? []), id]);
  }
  const taken = new Set<string>();
  const wanted = new Set(ids);
  const isSubagent = (id: string): number => Number(wanted.has(parents.get(id) ?? ""));
  return [...wanted]
    .sort((a, b) => isSubagent(a) - isSubagent(b))
    .map((first) => {
      const family: Family = new Map(taken.has(first) ? [] : [[first, parents.get(first)]]);
      for (const id of family.keys()) {
        taken.add(id);
        for (const child of children.get(id) ?? []) if (!taken.has(child)) family.set(child, id);
      }
      return family;
    })
    .filter((family) => family.size > 0);
}

function workspaceOf(store: Store, id: string): string {
  return new Repository(store.disk, store.pathOf(id)).config.read()["coppice.workspace"] ?? "";
}
