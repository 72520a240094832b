import type { History } from "../store/history.ts";

type Branches = Map<string, string>;

export interface Sides {
  ours: Branches;
  theirs: Branches;
  /** Theirs, when we last looked. */
  base: Branches;
  /** One of ours that stays even if they dropped it. */
  inUse?: string;
  /** Whether the remote would let this branch be deleted. */
  deletable(branch: string): boolean;
}

export interface Reconciled {
  branches: Branches;
  /** Our branches that gave up their name, and the one that they have now. */
  renamed: Map<string, string>;
  /** Those of them on which both sides went on. */
  diverged: string[];
}

/**
 * The branches that both sides should have. The remote gets there by fast-forwards, new branches, and the deletion of
 * branches whose commits are all on others. No commit of either side is left without a branch.
 */
export function reconcile(history: History, { ours, theirs, base, inUse, deletable }: Sides): Reconciled {
  const branches = new Map(ours);
  const displaced: Branches = new Map();
  const isTheirsAlready = (name: string, tip: string): boolean =>
    base.get(name) === tip && history.contains(theirs.values(), tip);

  for (const [name, tip] of ours) {
    const other = theirs.get(name);
    if (other === tip) continue;
    if (other === undefined) {
      if (name !== inUse && isTheirsAlready(name, tip)) branches.delete(name);
      else if ([...theirs.keys()].some((taken) => clashes(name, taken))) displaced.set(name, tip);
    } else if (isTheirsAlready(name, tip)) branches.set(name, other);
    else if (history.contains([tip], other)) continue;
    else if (base.get(name) !== other && history.contains([other], tip)) branches.set(name, other);
    else displaced.set(name, tip);
  }
  for (const name of displaced.keys()) branches.delete(name);

  const kept = [...branches.values(), ...displaced.values()];
  for (const [name, tip] of theirs) {
    if (branches.has(name)) continue;
    const droppedHere = base.get(name) === tip && deletable(name) && history.contains(kept, tip);
    if (!droppedHere) branches.set(name, tip);
  }

  const renamed = new Map<string, string>();
  for (const [name, tip] of displaced) {
    const twin = [...theirs].find(([other, oid]) => oid === tip && !ours.has(other))?.[0];
    const newName = twin ?? freeName(name, [...branches.keys(), ...theirs.keys(), ...ours.keys()]);
    branches.set(newName, tip);
    renamed.set(name, newName);
  }
  const diverged = [...displaced.keys()].filter((name) => theirs.has(name) && theirs.get(name) !== base.get(name));
  return { branches, renamed, diverged };
}

/** Two refs cannot differ only in case, nor can one be the other's folder. */
export function clashes(a: string, b: string): boolean {
  const [left, right] = [`${a.toLowerCase()}/`, `${b.toLowerCase()}/`];
  return left.startsWith(right) || right.startsWith(left);
}

export function freeName(name: string, taken: string[]): string {
  const isFree = (candidate: string): boolean => !taken.some((other) => clashes(candidate, other));
  const blocked = taken.some((other) => name.toLowerCase().startsWith(`${other.toLowerCase()}/`));
  const stem = (blocked ? name.replaceAll("/", "-") : name).replace(/-\d+$/, "");
  let candidate = `${stem}-2`;
  for (let number = 3; !isFree(candidate); number++) candidate = `${stem}-${number}`;
  return candidate;
}
