// Moving about in a session. Going to a commit makes a branch there, which is removed again if it is left unused.
// No commit becomes unreachable: only such a branch ever moves back or goes, and only while a lasting one holds it.
import { CoppiceError } from "../core/errors.ts";
import type { ConfigValues } from "./git/config.ts";
import { reviseLocked } from "./git/lock.ts";
import { unlessDamaged } from "./git/object.ts";
import { BRANCHES, TAGS } from "./git/refs.ts";
import { FORK_MARK, findRefName, newRefName } from "./ref-names.ts";
import type { Session } from "./session.ts";
import type { Store } from "./store.ts";

export interface Position {
  commit: string;
  branch: string;
}

/** How a branch that a move made came to be. It is kept in the repository's config. */
export interface Departure {
  /** Where it was made. */
  start: string;
  /** The position to which the way back leads. */
  left: Position;
}

export interface Destination {
  commit: string;
  /** The branch to switch to if it ends at `commit`. */
  branch?: string;
  /** What to call a new branch otherwise. */
  stem: string;
  /** The way back, if not to the present position. */
  left?: Position;
}

export function departureOf(session: Session): Departure | undefined {
  return departure(session.repository.config.read(), session.branch);
}

/** Gives a clone its parent's ways back. */
export function copyDepartures(parent: Session, clone: Session): void {
  const config = parent.repository.config.read();
  const keys = [...clone.branches().keys()].map(keyOf).filter((key) => config[key]);
  if (keys.length > 0) clone.repository.config.update(Object.fromEntries(keys.map((key) => [key, config[key]])));
}

/** A branch that ends at `commit` and can be written to; `preferred` if that does. */
export function branchAt(session: Session, commit: string, preferred: string = session.branch): string | undefined {
  const names = [...session.branches()].filter(([name, tip]) => tip === commit && !name.startsWith(FORK_MARK));
  return (names.find(([name]) => name === preferred) ?? names[0])?.[0];
}

export function goTo(store: Store, session: Session, { commit, branch, stem, left }: Destination): void {
  const from = { commit: session.head, branch: keepHead(session) };
  const isSpare = isUnused(session);
  exclusively(session, () => {
    const exists = branch !== undefined && session.repository.refs.read(BRANCHES + branch) === commit;
    const isReused =
      !exists &&
      isSpare &&
      from.branch.replace(/-\d+$/, "") === stem &&
      whileIdle(store, session, from.branch, () => session.moveBranch(from.branch, from.commit, commit));
    const target = exists && branch ? branch : isReused ? from.branch : session.createBranch(stem, commit);
    if (!exists) setDeparture(session, target, { start: commit, left: left ?? from });
    session.switchTo(target);
    if (isSpare && target !== from.branch) whileIdle(store, session, from.branch, () => remove(session, from));
  });
}

/** Returns the name as it was made valid. */
export function createRef(session: Session, kind: "branch" | "tag", typed: string, commit: string): string {
  return exclusively(session, () => {
    const name = newRefName(typed);
    const isTaken = findRefName([...session.branches().keys(), ...session.tags().keys()], name) !== undefined;
    if (isTaken || !session.repository.refs.update((kind === "tag" ? TAGS : BRANCHES) + name, undefined, commit)) {
      throw new CoppiceError("conflict", `There is a branch or tag ${name} already`, { hint: "Pick another name." });
    }
    return name;
  });
}

/** The new name is there before the old one goes. */
export function renameBranch(store: Store, session: Session, branch: string, typed: string): string {
  if (newRefName(typed) === branch) return branch;
  let name = "";
  const renamed = whileIdle(store, session, branch, () => {
    const commit = session.resolve(branch);
    name = createRef(session, "branch", typed, commit);
    return exclusively(session, () => {
      const { refs } = session.repository;
      const head = refs.head();
      if (session.branch === branch) session.switchTo(name);
      else if (head === BRANCHES + branch) refs.setHead(BRANCHES + name);
      remove(session, { branch, commit });
      return true;
    });
  });
  if (renamed) return name;
  throw new CoppiceError("conflict", `Another process is answering on ${branch}`, { hint: "Wait for it to finish." });
}

/** The branch that holds the head. Stock git can leave HEAD on a commit that none holds. */
function keepHead(session: Session): string {
  const branches = session.branches();
  const isHeld = branches.has(session.branch) || holds(session, [...branches.values()]);
  return isHeld ? session.branch : session.createBranch(session.branch, session.head);
}

/** Whether a move made the active branch, nothing was written on it, and a lasting branch holds its commit. */
function isUnused(session: Session): boolean {
  const config = session.repository.config.read();
  if (departure(config, session.branch)?.start !== session.head) return false;
  const lasting = [...session.branches()].filter(([name, tip]) => departure(config, name)?.start !== tip);
  const others = lasting.filter(([name]) => name !== session.branch).map(([, tip]) => tip);
  return holds(session, others);
}

function holds({ history, head }: Session, tips: string[]): boolean {
  return unlessDamaged(() => history.contains(tips, head)) ?? false;
}

function remove(session: Session, { branch, commit }: Position): boolean {
  const removed = session.repository.refs.head() !== BRANCHES + branch && session.moveBranch(branch, commit, undefined);
  if (removed) setDeparture(session, branch, undefined);
  return removed;
}

/** Holds the branch as a turn does, so that no turn starts on it meanwhile. False if one is under way. */
function whileIdle(store: Store, session: Session, branch: string, work: () => boolean): boolean {
  const release = store.turns.claim(
    session.id,
    branch,
    session.repository.refs.read(BRANCHES + branch) ?? session.head,
  );
  try {
    return release !== undefined && work();
  } finally {
    release?.();
  }
}

/** One move at a time, so that HEAD never names a branch that another process is removing. */
function exclusively<T>(session: Session, work: () => T): T {
  let result: T | undefined;
  reviseLocked(session.repository.disk, `${session.path}/coppice-move`, () => {
    result = work();
    return undefined;
  });
  return result as T;
}

function departure(config: ConfigValues, branch: string): Departure | undefined {
  const [start, commit, name] = config[keyOf(branch)]?.split(" ") ?? [];
  return start && commit && name ? { start, left: { commit, branch: name } } : undefined;
}

function setDeparture(session: Session, branch: string, to: Departure | undefined): void {
  session.repository.config.update({ [keyOf(branch)]: to && `${to.start} ${to.left.commit} ${to.left.branch}` });
}

function keyOf(branch: string): string {
  return `branch.${branch}.coppice-departure`;
}
