import { CoppiceError } from "../core/errors.ts";
import type { Repository } from "../store/git/repository.ts";
import type { CopyMode, SharedState } from "./state.ts";

/** What a session's repository remembers of one remote. It never leaves this machine. */
export interface Ledger {
  /** Without credentials. */
  address: string;
  /** The remote's refs when we last looked: the base that tells which side changed. */
  tips: Record<string, string>;
  state: SharedState;
  /** Our active branch and its commit, when the remote last had no reason to follow us. */
  position?: string;
  /** Present if the remote gets a copy. */
  copy?: CopyRecord;
}

export interface CopyRecord extends CopyMode {
  /** Each commit on the remote, and the one that stands for it here. */
  pairs: [published: string, local: string][];
  /** Our commits in which secrets were found. A later message may repeat one where no rule would know it. */
  sources: string[];
}

/** A repository, or the whole store. */
export type Holder = Pick<Repository, "disk" | "path">;

const LEDGER_FILE = /^([0-9a-f]{16})\.json$/;

/** By the remote's key. */
export function readLedgers(repository: Repository): Map<string, Ledger> {
  const keys = repository.disk.list(folderOf(repository)).flatMap((name) => LEDGER_FILE.exec(name)?.[1] ?? []);
  return new Map(keys.map((key) => [key, readRecord(repository, key) as Ledger]));
}

/** Also drops the refs that kept its copy. */
export function forgetLedger(repository: Repository, key: string): void {
  repository.disk.remove(`${folderOf(repository)}/${key}.json`);
  keepCopy(repository, key, []);
}

/** A copy's commits are on no branch, so refs of their own keep them from `git gc`. */
export function keepCopy({ refs }: Repository, key: string, tips: string[]): void {
  const prefix = `refs/coppice/copies/${key}/`;
  const kept = refs.list(prefix);
  for (const tip of tips) if (kept.get(tip) !== tip) refs.update(prefix + tip, kept.get(tip), tip);
  for (const [name, oid] of kept) if (!tips.includes(name)) refs.update(prefix + name, oid, undefined);
}

export function readRecord<T>(repository: Holder, name: string): T | undefined {
  const path = `${folderOf(repository)}/${name}.json`;
  const data = repository.disk.read(path);
  try {
    return data && JSON.parse(data.toString());
  } catch (cause) {
    throw new CoppiceError("damaged", `${path} is not valid JSON`, { hint: "Remove it; it holds no messages.", cause });
  }
}

export function writeRecord(repository: Holder, name: string, record: unknown): void {
  repository.disk.replace(`${folderOf(repository)}/${name}.json`, JSON.stringify(record));
}

function folderOf(repository: Holder): string {
  return `${repository.path}/sharing`;
}
