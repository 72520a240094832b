import { BRANCHES, TAGS } from "../store/git/refs.ts";
import { NAME_REF, type Session } from "../store/session.ts";
import type { Placement, Store } from "../store/store.ts";
import type { Remote } from "./address.ts";
import { Copy } from "./copy.ts";
import { type Listing, STATE_REF, sameTips, type Tips } from "./layout.ts";
import { keepCopy, type Ledger, readRecord, writeRecord } from "./ledger.ts";
import type { Scanner } from "./secrets/scanner.ts";
import { type CopyMode, joinModes, type SharedState } from "./state.ts";

/** What a transfer needs from the application. */
export interface Surroundings {
  store: Store;
  scanner(): Promise<Scanner>;
  /** The git identity of the project that it belongs to here. */
  projectOf(session: Session): string | undefined;
  /** Where a session that is new here belongs, given its project's git identity. */
  place(project: string | undefined): Placement;
}

/** One session's relation to one remote. */
export class Link {
  readonly id: string;
  readonly remote: Remote;
  readonly surroundings: Surroundings;
  /** Absent until it has been pulled. */
  session: Session | undefined;
  /** The remote's refs, with `STATE_REF`. Empty if the session is not there. */
  listed: Tips;
  /** As last recorded; absent if the remote does not have the session or we never looked. */
  ledger: Ledger | undefined;
  state: SharedState = {};
  copy: Copy | undefined;

  constructor(surroundings: Surroundings, remote: Remote, listing: Listing, id: string, mode?: CopyMode) {
    const { store } = surroundings;
    this.id = id;
    this.remote = remote;
    this.surroundings = surroundings;
    this.session = store.has(id) ? store.open(id) : undefined;
    this.listed = listing.sessions.get(id) ?? new Map();
    const ledger = this.session && readRecord<Ledger>(this.session.repository, remote.key);
    this.ledger = this.listed.size > 0 ? ledger : undefined;
    this.leaveOut(joinModes(mode, ledger?.copy));
  }

  /** From now on the remote gets a copy without this. What it has already stays. */
  leaveOut(mode: CopyMode | undefined): void {
    const joined = joinModes(this.copy?.mode, mode);
    if (joined) this.copy = new Copy(joined, this.ledger?.copy, this.surroundings.scanner);
  }

  /** The remote's branches, tags and name. */
  theirs(): Tips {
    return withoutState(this.listed);
  }

  /** What they were when we last looked. */
  base(): Tips {
    return withoutState(Object.entries(this.ledger?.tips ?? {}));
  }

  /** Our refs that may leave this machine. No other ref ever does. */
  ours(): Tips {
    const { session } = this;
    if (!session) return new Map();
    const tips: Tips = new Map(Array.from(session.branches(), ([name, oid]) => [BRANCHES + name, oid]));
    // A detached HEAD reads as a branch of that name.
    if (!tips.has(BRANCHES + session.branch)) tips.set(BRANCHES + session.branch, session.head);
    for (const [name, oid] of session.tags()) tips.set(TAGS + name, oid);
    const named = session.repository.refs.read(NAME_REF);
    return named ? tips.set(NAME_REF, named) : tips;
  }

  /** The commit that stands here for one of the remote's. */
  localOf(oid: string): string {
    return this.copy?.localOf(oid) ?? oid;
  }

  /** The remote's commits that we have, with all that they lead to. */
  shared(): string[] {
    return [...this.base().values()].filter((oid) => this.session?.repository.objects.has(oid));
  }

  /** The remote's refs whose objects we need. */
  wanted(): string[] {
    const here = new Set([...this.shared(), ...this.ours().values(), this.ledger?.tips[STATE_REF]]);
    return [...this.listed].filter(([, oid]) => !here.has(oid)).map(([ref]) => ref);
  }

  position(): string {
    return `${this.session?.branch} ${this.session?.head}`;
  }

  /** Whether the user has gone on or switched branches here, and the remote has not been told. */
  movedHere(): boolean {
    return this.ledger?.position !== this.position();
  }

  /** Whether neither side has anything for the other. */
  isSettled(): boolean {
    const theirs = new Map(Array.from(this.theirs(), ([ref, oid]) => [ref, this.localOf(oid)]));
    const isAsRecorded = sameTips(this.listed, new Map(Object.entries(this.ledger?.tips ?? {})));
    return !this.movedHere() && isAsRecorded && sameTips(this.ours(), theirs);
  }

  /** Notes that the remote is as `listed` and `state` say. */
  record(session: Session, position: string | undefined): void {
    const { address, key } = this.remote;
    const tips = Object.fromEntries(this.listed);
    const ledger: Ledger = { address, tips, state: this.state, position, copy: this.copy?.record() };
    if (JSON.stringify(ledger) === JSON.stringify(this.ledger)) return;
    const copied = [...this.theirs().values()].filter((oid) => this.localOf(oid) !== oid);
    if (this.copy) keepCopy(session.repository, key, copied);
    writeRecord(session.repository, key, ledger);
    this.ledger = ledger;
  }
}

function withoutState(tips: Iterable<[string, string]>): Tips {
  return new Map([...tips].filter(([ref]) => ref !== STATE_REF));
}
