import type { Entry } from "../core/message.ts";
import type { Store } from "../store/store.ts";
import { type Holder, readRecord, writeRecord } from "./ledger.ts";

/**
 * Where `redact` made a history depart from what it was: by a message's place, the commits that may stand there.
 * Any other commit in that place is from before the redaction. Nothing here is derived from the removed text.
 */
export type Redactions = Record<string, { commits: string[]; at: number }>;

const RECORD = "redactions";

export function placeOf({ parents, message }: Entry): string {
  return `${parents[0] ?? "root"} ${message.kind} ${message.time}`;
}

export function isStale(redactions: Redactions, entry: Entry): boolean {
  return redactions[placeOf(entry)]?.commits.includes(entry.commit) === false;
}

/** For each place, the later redaction counts. */
export function joinRedactions(ours: Redactions, theirs: Redactions = {}): Redactions {
  const newer = Object.entries(theirs).filter(([place, { at }]) => at > (ours[place]?.at ?? 0));
  return newer.length > 0 ? { ...ours, ...Object.fromEntries(newer) } : ours;
}

export function readRedactions(holder: Holder): Redactions {
  return readRecord(holder, RECORD) ?? {};
}

export function writeRedactions(holder: Holder, redactions: Redactions): void {
  writeRecord(holder, RECORD, redactions);
}

/** All that were made on this machine. They also tell a stale relative, or a session that was deleted since. */
export function redactionsOn({ disk, root }: Store): Redactions {
  return readRedactions({ disk, path: root });
}

export function rememberRedactions(store: Store, added: Redactions): void {
  // Only its time tells one root's place from another's, and unrelated sessions can share that.
  const specific = Object.entries(added).filter(([place]) => !place.startsWith("root "));
  writeRedactions({ disk: store.disk, path: store.root }, { ...redactionsOn(store), ...Object.fromEntries(specific) });
}
