import { CoppiceError } from "../core/errors.ts";
import { BRANCHES } from "../store/git/refs.ts";
import type { Session } from "../store/session.ts";
import { type Listing, remoteRef, type Tips, under } from "./layout.ts";
import type { Link } from "./link.ts";
import { clashes, freeName } from "./reconcile.ts";

/** In an order that leaves every commit on some branch if it is cut short. Returns whether anything changed. */
export function moveRefs(session: Session, before: Tips, after: Tips, active: string): boolean {
  const { refs } = session.repository;
  const changed = [...new Set([...after.keys(), ...before.keys()])].filter((ref) => before.get(ref) !== after.get(ref));
  const gone = changed.filter((ref) => !after.has(ref));
  const added = changed.filter((ref) => !before.has(ref));
  const blocked = added.filter((ref) => gone.some((other) => clashes(ref, other)));
  const move = (names: string[]): void => {
    for (const ref of names) {
      if (refs.update(ref, refs.read(ref) && before.get(ref), after.get(ref))) continue;
      throw new CoppiceError("conflict", `Session ${session.id} changed meanwhile`, { hint: "Try again." });
    }
  };
  const switches = active !== session.branch;
  move(added.filter((ref) => !blocked.includes(ref)));
  if (switches && !blocked.includes(BRANCHES + active)) session.switchTo(active);
  move([...changed.filter((ref) => before.has(ref) && after.has(ref)), ...gone, ...blocked]);
  if (switches || changed.length > 0) session.switchTo(active);
  return switches || changed.length > 0;
}

/**
 * Only force could replace what `unshare` left of a branch, so ours of that name takes another.
 * Returns the new names by the old.
 */
export function avoidVacant(link: Link, { vacant }: Listing): Map<string, string> {
  const taken = [
    ...under(
      remoteRef(link.id, BRANCHES),
      Array.from(vacant, (ref) => [ref, ""]),
    ).keys(),
  ];
  const renamed = new Map<string, string>();
  const { session } = link;
  if (!session || taken.length === 0) return renamed;
  const before = link.ours();
  const after = new Map(before);
  for (const [name, tip] of under(BRANCHES, before)) {
    if (!taken.some((other) => clashes(name, other))) continue;
    const free = freeName(name, [...taken, ...under(BRANCHES, after).keys()]);
    after.delete(BRANCHES + name);
    after.set(BRANCHES + free, tip);
    renamed.set(name, free);
  }
  moveRefs(session, before, after, renamed.get(session.branch) ?? session.branch);
  carrySettings(session, renamed, under(BRANCHES, after));
  return renamed;
}

/** As in git, a branch's settings go with it to a new name, and go when it does. */
export function carrySettings(session: Session, renamed: Map<string, string>, branches: Map<string, string>): void {
  const { config } = session.repository;
  const edits = Object.entries(config.read()).flatMap(([key, value]) => {
    const [, branch = "", setting] = /^branch\.(.+)\.([^.]+)$/.exec(key) ?? [];
    if (renamed.has(branch)) return [[key], [`branch.${renamed.get(branch)}.${setting}`, value]];
    return branch && !branches.has(branch) ? [[key]] : [];
  });
  if (edits.length > 0) config.update(Object.fromEntries(edits));
}
