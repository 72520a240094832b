// Where a session's refs are on a remote.
import { encodeCommit } from "../store/git/commit.ts";
import { objectId } from "../store/git/object.ts";
import { EMPTY_TREE } from "../store/git/tree.ts";

/** By the name that the ref has in the session's own repository. */
export type Tips = Map<string, string>;

/** Exists only on remotes: a chain of commits, of which the last holds the `SharedState`. */
export const STATE_REF = "refs/coppice/state";

const SESSION_REF = /^refs\/(heads|tags|coppice)\/sessions\/(\w[\w.-]{0,99})\/(.+?)(?:\^\{\})?$/;

/** Hosts do not let their default branch be deleted, so `unshare` leaves it at this empty commit. */
export const VACANT_COMMIT: Buffer = encodeCommit(
  { tree: EMPTY_TREE, parents: [], author: "coppice", seconds: 0, message: "This session is no longer shared\n" },
  "event@coppice.invalid",
);

export function vacantId(): string {
  return objectId({ type: "commit", body: VACANT_COMMIT });
}

export interface Listing {
  sessions: Map<string, Tips>;
  /** The remote's name for its default branch. */
  defaultBranch?: string;
  /** Refs that are at `VACANT_COMMIT`. */
  vacant: Set<string>;
}

export function emptyListing(): Listing {
  return { sessions: new Map(), vacant: new Set() };
}

export function remoteRef(id: string, ref: string): string {
  return ref.replace(/^refs\/\w+\//, (kind) => `${kind}sessions/${id}/`);
}

/** Reads `git ls-remote --symref`. An annotated tag counts as its commit, whose line comes second. */
export function parseListing(output: string): Listing {
  const listing = emptyListing();
  const vacant = vacantId();
  for (const line of output.split("\n")) {
    const [value = "", name = ""] = line.split("\t");
    if (name === "HEAD" && value.startsWith("ref: ")) listing.defaultBranch = value.slice("ref: ".length);
    const [, kind, id, rest] = SESSION_REF.exec(name) ?? [];
    if (!id || value.length !== 40 || (kind === "coppice" && rest !== "name" && rest !== "state")) continue;
    if (value === vacant) listing.vacant.add(name);
    else listing.sessions.set(id, (listing.sessions.get(id) ?? new Map()).set(`refs/${kind}/${rest}`, value));
  }
  return listing;
}

/** By the name after `prefix`. */
export function under(prefix: string, tips: Iterable<[string, string]>): Map<string, string> {
  return new Map([...tips].flatMap(([ref, oid]) => (ref.startsWith(prefix) ? [[ref.slice(prefix.length), oid]] : [])));
}

export function sameTips(a: Tips, b: Tips): boolean {
  return a.size === b.size && [...a].every(([ref, oid]) => b.get(ref) === oid);
}

export function mapTips(tips: Tips, change: (oid: string) => string): Tips {
  return new Map(Array.from(tips, ([ref, oid]) => [ref, change(oid)]));
}
