import { CoppiceError } from "../../core/errors.ts";
import { type Entry, isKind, type Message } from "../../core/message.ts";
import { commitsBeyond } from "../../store/git/difference.ts";
import type { Session } from "../../store/session.ts";
import type { Store } from "../../store/store.ts";
import { COPY_OF } from "../../store/stretches.ts";
import { filesCaveat, type Source } from "./merge-source.ts";
import { startsTurn, turnStart } from "./undo.ts";

/** Copies the turn that the source's commit is part of, all of it or nothing. `copied` is 0 if it is here already. */
export function cherryPick(store: Store, session: Session, source: Source): { turn: Entry; copied: number } {
  const turn = turnStart(source.session.history, source.commit);
  if (!turn || !isKind(turn, "user")) {
    throw new CoppiceError("usage", `The ${source.label} is not part of a turn that starts with a prompt`, {
      hint: "Name a prompt, or a reply to one; `tree` shows them.",
    });
  }
  const { landmarks } = store.catalogue.stretches.line(session.history, session.head);
  const original = originalOf(turn);
  if (landmarks.some(({ commit, copyOf }) => (copyOf ?? commit) === original)) return { turn, copied: 0 };
  const entries = [...upTo(source.session, turn.commit, source.commit), ...restOfTurn(source)].filter(isSaid);
  const caveat = filesCaveat(source.session, entries);
  const messages = entries.map(copyOf);
  if (caveat) messages.push({ kind: "event", event: "context", text: `That turn is from ${source.label}. ${caveat}` });
  const batch = session.batch();
  const tip = messages.reduce((parent, message) => batch.add([parent], message), session.head);
  session.save(batch);
  session.advance(tip);
  return { turn, copied: entries.length };
}

function upTo({ history }: Session, first: string, last: string): Entry[] {
  const entries: Entry[] = [];
  for (const entry of history.walk(last)) {
    entries.push(entry);
    if (entry.commit === first) break;
  }
  return entries.reverse();
}

/** Where a turn went on in several ways, the oldest is followed. */
function restOfTurn({ session, commit }: Source): Entry[] {
  const next = new Map<string | undefined, Entry>();
  const tips = session.tips();
  const beyond = new Set(commitsBeyond(session.repository.objects, tips, [commit]));
  for (const entry of session.history.graph(tips, (other) => !beyond.has(other))) {
    const rival = next.get(entry.parents[0]);
    if (!startsTurn(entry) && (!rival || entry.message.time < rival.message.time)) next.set(entry.parents[0], entry);
  }
  const rest: Entry[] = [];
  for (let entry = next.get(commit); entry; entry = next.get(entry.commit)) rest.push(entry);
  return rest;
}

/** Settings, checkpoints and file records belong to the branch that they were written on. */
function isSaid({ message }: Entry): boolean {
  if (message.kind === "event") return message.event === "context" || message.event === "verify";
  return message.kind === "user" || message.kind === "assistant" || message.kind === "tool";
}

/** A copy cost nothing and changed no file, and what the model saw of files there says nothing of them here. */
function copyOf(entry: Entry): Message {
  const dropped = { time: undefined, usage: undefined, cost: undefined, seen: undefined, notCaptured: undefined };
  return { ...entry.message, ...dropped, source: COPY_OF + originalOf(entry) };
}

function originalOf({ commit, message }: Entry): string {
  return message.source?.startsWith(COPY_OF) ? message.source.slice(COPY_OF.length) : commit;
}
