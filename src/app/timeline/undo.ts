import { CoppiceError } from "../../core/errors.ts";
import type { Entry } from "../../core/message.ts";
import { branchAt, type Destination, departureOf, type Position } from "../../store/branches.ts";
import type { History } from "../../store/history.ts";
import { FORK_MARK, findRefName } from "../../store/ref-names.ts";
import type { Session } from "../../store/session.ts";
import type { Prompt } from "../chat/chat.ts";

/** A move over one turn or more, and the message that starts the nearest of them. */
export interface Step {
  to: Destination;
  turn: Entry;
}

/** A turn runs from one of these to the next. */
export function startsTurn({ message }: Entry): boolean {
  return message.kind === "user" || message.kind === "merge" || message.kind === "approval";
}

/** The start of the turn that `commit` is part of. */
export function turnStart(history: History, commit: string): Entry | undefined {
  for (const entry of history.walk(commit)) if (startsTurn(entry)) return entry;
  return undefined;
}

/** A stored prompt, to be edited and sent again. */
export function draftOf({ message }: Entry): Prompt | undefined {
  if (message.kind !== "user") return undefined;
  const { text, attachments, seen, agent } = message;
  return { text, attachments, seen, agent };
}

export function commitBefore({ parents: [parent] }: Entry): string {
  if (parent) return parent;
  throw new CoppiceError("not-found", "Nothing comes before the start of the session", {
    hint: "Name a later commit.",
  });
}

export function undoStep(session: Session): Step {
  const turn = turnStart(session.history, session.head);
  if (!turn) throw new CoppiceError("not-found", "There is nothing to undo");
  return { turn, to: { commit: commitBefore(turn), stem: "undo", left: wayOnward(session) } };
}

export function redoStep(session: Session): Step {
  const { turns: [turn, next] = [], left } = undone(session) ?? {};
  if (!turn || !left) {
    throw new CoppiceError("not-found", "There is nothing to redo", { hint: "`tree` shows every branch." });
  }
  return { turn, to: next ? { commit: commitBefore(next), stem: "undo", left } : returnTo(session, left) };
}

/** To before a prompt, or before the turn that another commit is part of. */
export function rewindStep(session: Session, commit: string): Step {
  const entry = session.history.entry(commit);
  const turn = entry.message.kind === "checkpoint" ? entry : turnStart(session.history, commit);
  if (!turn)
    throw new CoppiceError("not-found", "There is no prompt at or before that commit", { hint: "`log` lists them." });
  return { turn, to: { commit: commitBefore(turn), stem: "rewind", left: wayOnward(session) } };
}

/** Where the active branch was rewound from. */
export function wayBack(session: Session): Destination | undefined {
  const left = departureOf(session)?.left;
  return left && returnTo(session, left);
}

/** To a branch, or to a commit: on the branch that ends there, or else on a new one. */
export function checkoutTarget(session: Session, revision: string): Destination {
  const commit = findRevision(session, revision);
  const named = findRefName(session.branches().keys(), revision);
  const branch = named && !named.startsWith(FORK_MARK) ? named : branchAt(session, commit);
  return { commit, branch, stem: "checkout" };
}

/** Also finds a branch or tag by the words from which its name was made. */
export function findRevision(session: Session, typed: string): string {
  return session.resolve(findRefName([...session.branches().keys(), ...session.tags().keys()], typed) ?? typed);
}

function returnTo(session: Session, { commit, branch }: Position): Destination {
  return { commit, branch: branchAt(session, commit, branch), stem: "checkout" };
}

/** Steps back add up to one way back. A branch with commits of its own is returned to first, and has its own. */
function wayOnward(session: Session): Position | undefined {
  return departureOf(session)?.start === session.head ? undone(session)?.left : undefined;
}

/** The turns that were taken back to get here, oldest first. Undefined once a new turn has taken their place. */
function undone(session: Session): { turns: Entry[]; left: Position } | undefined {
  const departure = departureOf(session);
  if (!departure) return undefined;
  const { history, head } = session;
  const { start, left } = departure;
  if (turnStart(history, head)?.commit !== turnStart(history, start)?.commit) return undefined;
  const turns: Entry[] = [];
  for (const entry of history.walk(left.commit)) {
    if (entry.commit === start) return { turns: turns.reverse(), left };
    if (startsTurn(entry)) turns.push(entry);
  }
  return undefined;
}
