import { peel, readCommit } from "./commit.ts";
import type { ObjectReader } from "./object.ts";
import { diffTrees, EMPTY_TREE, type TreeDifference } from "./tree.ts";

/**
 * The commits that `tips` lead to and `known` do not, parents first. Both sides are walked in step, so the cost
 * follows the difference and not the history. None is missed; a few that `known` reach only from far may be included.
 */
export function commitsBeyond(objects: ObjectReader, tips: Iterable<string>, known: Iterable<string> = []): string[] {
  const commits = (oids: Iterable<string>): string[] => Array.from(oids, (oid) => peel(objects, oid));
  const starts = commits(tips);
  const old = new Set(commits(known));
  const oldFrontier = [...old];
  const parentsOf = new Map<string, string[]>();
  const markOld = (parents: string[]): void => {
    for (let next = parents.pop(); next; next = parents.pop()) {
      if (old.has(next)) continue;
      old.add(next);
      const visited = parentsOf.get(next);
      if (visited) parents.push(...visited);
      else oldFrontier.push(next);
    }
  };
  let oldAt = 0;
  // A set visits what is added while it is iterated.
  const frontier = new Set(starts);
  for (const commit of frontier) {
    if (old.has(commit)) continue;
    const { parents } = readCommit(objects, commit);
    parentsOf.set(commit, parents);
    for (const parent of parents) frontier.add(parent);
    const next = oldFrontier[oldAt];
    if (!next) continue;
    oldAt++;
    markOld(readCommit(objects, next).parents);
  }
  return parentsFirst(starts, (commit) => (old.has(commit) ? undefined : parentsOf.get(commit)));
}

/** The commits that `tips` lead to, parents first. One for which `parentsOf` has no answer is not entered. */
export function parentsFirst(tips: string[], parentsOf: (commit: string) => string[] | undefined): string[] {
  const ordered: string[] = [];
  const visited = new Set<string>();
  const pending = tips.toReversed().map((commit) => ({ commit, entered: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.entered) ordered.push(next.commit);
    if (visited.has(next.commit)) continue;
    visited.add(next.commit);
    const parents = parentsOf(next.commit);
    if (parents) pending.push({ ...next, entered: true }, ...parents.map((commit) => ({ commit, entered: false })));
  }
  return ordered;
}

/** How a commit's whole tree differs from its first parent's. */
export function changesOf(objects: ObjectReader, commit: string): TreeDifference[] {
  const { tree, parents } = readCommit(objects, commit);
  return [...diffTrees(objects, parents[0] ? readCommit(objects, parents[0]).tree : EMPTY_TREE, tree)];
}
