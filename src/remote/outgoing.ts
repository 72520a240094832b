import { commitsBeyond } from "../store/git/difference.ts";
import { ObjectBatch } from "../store/git/object-batch.ts";
import { BRANCHES, TAGS } from "../store/git/refs.ts";
import { takeObjects } from "../store/receive.ts";
import type { Session } from "../store/session.ts";
import { inverse } from "./copy.ts";
import { type Listing, mapTips, remoteRef, STATE_REF, type Tips } from "./layout.ts";
import { readLedgers } from "./ledger.ts";
import type { Link } from "./link.ts";
import { clashes } from "./reconcile.ts";
import { readRedactions } from "./redactions.ts";
import { type Piece, piecesOf } from "./secrets/pieces.ts";
import type { Staging } from "./staging.ts";
import { joinModes, type SharedState, sameState, writeState } from "./state.ts";
import type { Changes } from "./transport.ts";

/** What we have of one session that a remote lacks. All that the remote has must have been received before. */
export class Outgoing {
  readonly link: Link;
  /** New on the remote, parents first. */
  readonly commits: string[];
  readonly #session: Session;
  readonly #staging: Staging;
  /** The remote's refs afterwards. */
  readonly #tips: Tips;
  readonly #state: SharedState;
  readonly #draft: Map<string, string> | undefined;
  readonly #position: string;

  private constructor(
    link: Link,
    session: Session,
    staging: Staging,
    ours: Tips,
    family: SharedState,
    draft?: Map<string, string>,
  ) {
    this.link = link;
    this.#session = session;
    this.#staging = staging;
    this.#draft = draft;
    this.#position = link.position();
    const theirs = link.theirs();
    const published = mapTips(ours, (oid) => draft?.get(oid) ?? oid);
    // A tag never moves or goes.
    const tags = [...theirs].filter(([ref]) => ref.startsWith(TAGS));
    this.#tips = new Map([...[...published].filter(([ref]) => !tags.some(([tag]) => clashes(tag, ref))), ...tags]);
    this.commits = commitsBeyond(staging.reader(session.repository), this.#tips.values(), theirs.values());
    this.#state = this.#nextState(family);
  }

  /** `family` names the session's orchestrator and subagents. */
  static async prepare(link: Link, session: Session, staging: Staging, family: SharedState): Promise<Outgoing> {
    const ours = link.ours();
    const drafts = new ObjectBatch(session.repository.objects);
    const draft = await link.copy?.draft(drafts, [...ours.values()]);
    drafts.write(staging.objects);
    return new Outgoing(link, session, staging, ours, family, draft);
  }

  get changesState(): boolean {
    return !sameState(this.#state, this.link.state);
  }

  get isEmpty(): boolean {
    return !this.changesState && this.#changedRefs().length === 0;
  }

  /** All that would leave, under the ids that its commits have here. */
  *pieces(): Generator<Piece> {
    const originals = inverse(this.#draft ?? new Map());
    for (const piece of piecesOf(this.#staging.reader(this.#session.repository), this.commits)) {
      yield { ...piece, commit: originals.get(piece.commit ?? "") ?? piece.commit };
    }
    for (const ref of this.#changedRefs()) {
      const tip = this.#tips.get(ref);
      if (tip)
        yield { data: Buffer.from(ref), commit: originals.get(tip) ?? tip, path: "the name of its branch or tag" };
    }
  }

  /** If the state changes, its last commit must be in staging. */
  addTo({ updates, deletions, expected }: Changes): void {
    const { id, listed, surroundings } = this.link;
    for (const ref of this.#changedRefs()) {
      const name = remoteRef(id, ref);
      const tip = this.#tips.get(ref);
      if (tip) updates.set(name, tip);
      else {
        deletions.push(name);
        expected.set(name, listed.get(ref) as string);
      }
    }
    let state = listed.get(STATE_REF);
    if (this.changesState) {
      state = writeState(this.#staging.objects, surroundings.store.now, state, this.#state);
      updates.set(remoteRef(id, STATE_REF), state);
    }
    if (state) this.#tips.set(STATE_REF, state);
  }

  /** Records that the remote took it. */
  delivered(listing: Listing): void {
    const { link } = this;
    const session = this.#session;
    if (this.#draft) {
      const batch = session.batch();
      takeObjects(this.#staging.reader(session.repository), this.commits, batch.objects, session.repository.objects);
      session.save(batch);
      link.copy?.published(this.#draft);
    }
    link.listed = this.#tips;
    link.state = this.#state;
    listing.sessions.set(link.id, this.#tips);
    link.record(session, this.#position);
  }

  #changedRefs(): string[] {
    const theirs = this.link.theirs();
    return [...new Set([...this.#tips.keys(), ...theirs.keys()])].filter(
      (ref) => theirs.get(ref) !== this.#tips.get(ref),
    );
  }

  #nextState({ parent, subtasks = [] }: SharedState): SharedState {
    const { state, copy } = this.link;
    const { repository, branch } = this.#session;
    const stays = !this.link.movedHere() && this.#tips.has(BRANCHES + state.active);
    // What we pulled as a copy is still one wherever we send it, and its owner must be able to tell.
    const pulled =
      this.link.listed.size > 0 ? [] : [...readLedgers(repository).values()].filter((ledger) => !ledger.copy);
    const published = this.#draft && new Set(this.#draft.values());
    const redactions = Object.entries(readRedactions(repository)).filter(
      ([, { commits }]) => !published || commits.some((commit) => published.has(commit)),
    );
    return {
      active: stays ? state.active : branch,
      parent: parent ?? state.parent,
      project: state.project ?? this.link.surroundings.projectOf(this.#session),
      subtasks: [...subtasks, ...(state.subtasks ?? [])],
      copy: joinModes(copy?.mode, state.copy, ...pulled.map((ledger) => ledger.state.copy)),
      redactions: { ...state.redactions, ...Object.fromEntries(redactions) },
    };
  }
}
