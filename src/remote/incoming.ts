import { CoppiceError } from "../core/errors.ts";
import { type Entry, isKind } from "../core/message.ts";
import { shortId } from "../core/text.ts";
import { Batch } from "../store/batch.ts";
import { readCommit } from "../store/git/commit.ts";
import { commitsBeyond } from "../store/git/difference.ts";
import type { ObjectReader } from "../store/git/object.ts";
import { ObjectBatch } from "../store/git/object-batch.ts";
import { BRANCHES, TAGS } from "../store/git/refs.ts";
import { History } from "../store/history.ts";
import { takeObjects } from "../store/receive.ts";
import { NAME_REF, nameMessage, type Session } from "../store/session.ts";
import { type Listing, mapTips, remoteRef, STATE_REF, type Tips, under } from "./layout.ts";
import type { Link } from "./link.ts";
import { carrySettings, moveRefs } from "./move-refs.ts";
import { clashes, reconcile } from "./reconcile.ts";
import {
  isStale,
  joinRedactions,
  type Redactions,
  readRedactions,
  redactionsOn,
  writeRedactions,
} from "./redactions.ts";
import type { Staging } from "./staging.ts";
import { readState } from "./state.ts";
import { refusal, validateCommits, validateRefs } from "./validate.ts";

export interface Received {
  /** Whether the session is new here. */
  created: boolean;
  /** Whether any ref or the active branch changed here. */
  changed: boolean;
  commits: number;
  newBranches: string[];
  /** Branches of ours that gave up their name. If `diverged`, both sides went on, and `from` is now theirs. */
  renamed: { from: string; to: string; diverged: boolean }[];
  /** The branch that became active because it did on the other side. */
  switchedTo?: string;
}

export const NOTHING_RECEIVED: Received = { created: false, changed: false, commits: 0, newBranches: [], renamed: [] };

/** What a remote has for one session: validated and held in memory by `examine`, and stored only by `apply`. */
export class Incoming {
  readonly #link: Link;
  readonly #source: ObjectReader;
  readonly #batch: Batch;
  readonly #history: History;
  readonly #ours: Tips;
  #commits: string[] = [];
  #redactions: Redactions = {};

  private constructor(link: Link, staging: Staging) {
    this.#link = link;
    this.#source = staging.reader(link.session?.repository);
    this.#batch = new Batch(link.surroundings.store.now, this.#source);
    this.#history = new History(this.#batch.objects);
    this.#ours = link.ours();
  }

  static async examine(link: Link, staging: Staging): Promise<Incoming> {
    const incoming = new Incoming(link, staging);
    await incoming.#examine();
    return incoming;
  }

  async #examine(): Promise<void> {
    const link = this.#link;
    const { ledger, session } = link;
    const source = this.#source;
    validateRefs(link.theirs());
    const stateCommit = link.listed.get(STATE_REF);
    link.state = ledger && ledger.tips[STATE_REF] === stateCommit ? ledger.state : readState(source, stateCommit);
    // Another machine with the same originals published a copy; what it left out must not leave from here either.
    if (session && !ledger) link.leaveOut(link.state.copy);

    const theirs = [...link.theirs().values()];
    const ours = [...this.#ours.values()];
    for (const tip of theirs) readCommit(source, tip);
    this.#commits = commitsBeyond(source, theirs, [...ours, ...link.shared()]);
    validateCommits(source, this.#commits);
    this.#checkRedactions(ours, theirs);
    const { objects } = this.#batch;
    takeObjects(source, this.#commits, objects, session?.repository.objects);
    await link.copy?.adopt(objects, new ObjectBatch(source), link.copy.unknown(objects, theirs), ours);
    if (!session) this.#start();
  }

  /** `listing` is undefined if the remote does not let branches be deleted. */
  apply(listing: Listing | undefined): Received {
    const link = this.#link;
    const movedHere = link.session !== undefined && link.movedHere();
    const received = link.session ? this.#update(link.session, movedHere, listing) : this.#install();
    const session = link.session as Session;
    if (Object.keys(this.#redactions).length > 0) writeRedactions(session.repository, this.#redactions);
    // After a divergence each side stays on its own line.
    const stays = !movedHere || received.renamed.some(({ to, diverged }) => diverged && to === session.branch);
    link.record(session, stays ? link.position() : link.ledger?.position);
    return received;
  }

  #checkRedactions(ours: string[], theirs: string[]): void {
    const { session, state, remote, id, surroundings } = this.#link;
    const known = session ? readRedactions(session.repository) : {};
    this.#redactions = joinRedactions(known, state.redactions);
    const all = joinRedactions(this.#redactions, redactionsOn(surroundings.store));
    if (Object.keys(all).length === 0) return;
    const stale = (commits: string[]): string | undefined =>
      commits.find((commit) => isStale(all, this.#history.entry(commit)));
    const here = this.#redactions === known ? undefined : stale(commitsBeyond(this.#source, ours, theirs));
    if (here) {
      throw new CoppiceError(
        "secret",
        `It was redacted elsewhere, and commit ${shortId(here)} here is from before that`,
        {
          hint: `Run \`coppice redact -s ${id}\` with the same text, which keeps what you added; or delete it and pull it again.`,
        },
      );
    }
    if (!stale(this.#commits)) return;
    throw new CoppiceError("secret", `${remote.label} still holds text that was redacted here`, {
      hint: `Nothing was pulled. \`coppice unshare ${remote.label} -s ${id}\` removes that copy.`,
    });
  }

  /** The root, and the commit with which this very session began, which is another for a fork. */
  #start(): { root: Entry; origin: Entry } {
    const entries = this.#commits.map((commit) => this.#history.entry(commit));
    const root = entries.find((entry) => isKind(entry, "session") && entry.parents.length === 0);
    if (!root) throw refusal("its first commit does not start one");
    return {
      root,
      origin: entries.find(({ message }) => "session" in message && message.session === this.#link.id) ?? root,
    };
  }

  #install(): Received {
    const link = this.#link;
    const { store, place } = link.surroundings;
    const refs = link.theirs();
    const branches = [...under(BRANCHES, refs).keys()];
    const active = [link.state.active, "main", ...branches].find((name) => name && branches.includes(name)) as string;
    const { root, origin } = this.#start();
    const relation = "lineage" in origin.message ? origin.message.lineage?.relation : undefined;
    const placement = place((isKind(root, "session") ? root.message.project : undefined) ?? link.state.project);
    const background = relation === "subtask" || relation === "replay";
    link.session = store.install(link.id, { ...placement, background }, { batch: this.#batch, refs, active });
    return { ...NOTHING_RECEIVED, created: true, changed: true, commits: this.#commits.length };
  }

  #update(session: Session, movedHere: boolean, listing: Listing | undefined): Received {
    const link = this.#link;
    const ours = this.#ours;
    const theirs = mapTips(link.theirs(), (oid) => link.localOf(oid));
    const base = mapTips(link.base(), (oid) => link.localOf(oid));
    const { branches, renamed, diverged } = reconcile(this.#history, {
      ours: under(BRANCHES, ours),
      theirs: under(BRANCHES, theirs),
      base: under(BRANCHES, base),
      inUse: movedHere ? session.branch : undefined,
      deletable: (name) => listing !== undefined && listing.defaultBranch !== remoteRef(link.id, BRANCHES + name),
    });
    const next: Tips = new Map([...ours].filter(([ref]) => !ref.startsWith(BRANCHES)));
    for (const [name, oid] of branches) next.set(BRANCHES + name, oid);
    for (const [ref, oid] of theirs) {
      const isNewTag = ref.startsWith(TAGS) && ![...next.keys()].some((other) => clashes(ref, other));
      if (isNewTag) next.set(ref, oid);
    }
    const name = this.#joinedName(ours.get(NAME_REF), theirs.get(NAME_REF));
    if (name) next.set(NAME_REF, name);

    const before = session.branch;
    const own = renamed.get(before) ?? before;
    const follows = !movedHere && link.state.active !== link.ledger?.state.active;
    const candidates = [follows ? link.state.active : own, own, link.state.active, ...branches.keys()];
    const active = candidates.find((branch) => branch && branches.has(branch)) as string;
    session.save(this.#batch);
    const changed = moveRefs(session, ours, next, active);
    carrySettings(session, renamed, branches);
    const newNames = new Set(renamed.values());
    return {
      created: false,
      changed,
      commits: this.#commits.length,
      newBranches: [...branches.keys()].filter((branch) => !ours.has(BRANCHES + branch) && !newNames.has(branch)),
      renamed: Array.from(renamed, ([from, to]) => ({ from, to, diverged: diverged.includes(from) })),
      switchedTo: active === own ? undefined : active,
    };
  }

  /** Of two renames the later one wins, in a commit that is the same on whichever side it is made. */
  #joinedName(ours: string | undefined, theirs: string | undefined): string | undefined {
    const history = this.#history;
    if (!ours || !theirs || history.contains([ours], theirs)) return ours ?? theirs;
    if (history.contains([theirs], ours)) return theirs;
    const [a, b] = [history.entry(ours), history.entry(theirs)];
    const [later, earlier] = (a.message.time - b.message.time || (ours < theirs ? 1 : -1)) > 0 ? [a, b] : [b, a];
    return this.#batch.add([later.commit, earlier.commit], nameMessage(later.message.text, later.message.time));
  }
}
