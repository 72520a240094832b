// Pages from the newest end, so that a first screen costs the same however long the session is.
// The server runs these on a repository, an exported page on its snapshot.

export const TRANSCRIPT_PAGE = 40;
export const GRAPH_PAGE = 300;

interface Linked {
  commit: string;
  parents: string[];
}

type Read<T> = (commit: string) => T;

/** The conversation up to `from`, oldest first, short of `until`. */
export function transcriptPage<T extends Linked>(read: Read<T>, from: string, until?: string): T[] {
  const page: T[] = [];
  for (let next: string | undefined = from; next && next !== until && page.length < TRANSCRIPT_PAGE; ) {
    const item = read(next);
    page.push(item);
    next = item.parents[0];
  }
  return page.reverse();
}

/** The newest commits that `from` leads to. Clocks can be wrong, so a parent may come before one of its children. */
export function graphPage<T extends Linked & { time: number }>(
  read: Read<T>,
  from: string[],
  size: number = GRAPH_PAGE,
): T[] {
  const met = new Set(from);
  const waiting = [...met].map(read).sort((a, b) => a.time - b.time);
  const page: T[] = [];
  for (let next = waiting.pop(); next && page.length < size; next = waiting.pop()) {
    page.push(next);
    for (const commit of next.parents) {
      if (met.has(commit)) continue;
      met.add(commit);
      const parent = read(commit);
      waiting.splice(waiting.findLastIndex((other) => other.time < parent.time) + 1, 0, parent);
    }
  }
  return page;
}

/** The commit up to a page after `commit`, on the way to the first tip whose conversation has it. */
export function laterCommit(read: Read<Linked>, tips: string[], commit: string): string {
  const visited = new Set<string>();
  for (const tip of tips) {
    const path: string[] = [];
    for (let next: string | undefined = tip; next && !visited.has(next); next = read(next).parents[0]) {
      if (next === commit && path.length > 0) return path.at(-TRANSCRIPT_PAGE) ?? tip;
      if (next === commit) break;
      visited.add(next);
      path.push(next);
    }
  }
  return commit;
}
