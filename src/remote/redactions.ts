import type { Entry } from "../core/message.ts";
import type { Repository } from "../store/git/repository.ts";
import { readRecord, writeRecord } from "./ledger.ts";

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

export function readRedactions(repository: Repository): Redactions {
  return readRecord(repository, RECORD) ?? {};
}

export function writeRedactions(repository: Repository, redactions: Redactions): void {
  writeRecord(repository, RECORD, redactions);
}
