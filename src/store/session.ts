import { CoppiceError } from "../core/errors.ts";
import type { FileState } from "../core/files.ts";
import { type Entry, isKind, type Message } from "../core/message.ts";
import { oneLine } from "../core/text.ts";
import { Batch, type Clock } from "./batch.ts";
import { bestEffort } from "./disk.ts";
import { checkFormat } from "./format/version.ts";
import { peel } from "./git/commit.ts";
import { damaged, OID, unlessDamaged } from "./git/object.ts";
import { BRANCHES, TAGS } from "./git/refs.ts";
import type { Repository } from "./git/repository.ts";
import { History } from "./history.ts";
import { resolveRevision } from "./revisions.ts";
import type { Turns } from "./turns.ts";

/** Outside the branches, so that a rewind keeps the name. Each rename is a commit on it. */
export const NAME_REF = "refs/coppice/name";
export const LONGEST_NAME = 200;

const APPENDS_BETWEEN_PACKS = 128;
/** How far a writer reads back for a commit that states the format, where the config states it too. */
const FORMAT_LOOK_BACK = 256;
const RECOVERED = "recovered";

export interface SessionOptions {
  position?: Position;
  /** The store's own housekeeping, which `tidy` runs too. */
  tidyStore?(): void;
}

/** An intact commit of a damaged session. Without a branch, the first write makes one. */
export interface Position {
  head: string;
  branch?: string;
}

export function nameMessage(name: string, time?: number): Message {
  return { kind: "event", event: "name", text: oneLine(name, LONGEST_NAME), time };
}

/**
 * One writer's place in a session: a branch, and the commit it last saw there.
 * Other writers never move it; where they got ahead, it goes on on a new branch, which shows in `branch`.
 */
export class Session {
  readonly id: string;
  readonly repository: Repository;
  readonly history: History;
  readonly #turns: Turns;
  readonly #now: Clock;
  readonly #tidyStore: SessionOptions["tidyStore"];
  #branch = "";
  #head = "";
  #endTurn: (() => void) | undefined;
  #appends = 0;
  #formatChecked = false;
  /** Set while this writer stands where HEAD does not lead, because of damage. */
  #retreat: Position | undefined;

  constructor(id: string, repository: Repository, turns: Turns, now: Clock, options: SessionOptions = {}) {
    this.id = id;
    this.repository = repository;
    this.history = new History(repository.objects);
    this.#turns = turns;
    this.#now = now;
    this.#tidyStore = options.tidyStore;
    checkFormat(repository.config.read()["coppice.format"]);
    if (options.position) this.retreat(options.position);
    else this.reload();
  }

  get path(): string {
    return this.repository.path;
  }

  get branch(): string {
    return this.#branch;
  }

  get head(): string {
    return this.#head;
  }

  get retreating(): boolean {
    return this.#retreat !== undefined;
  }

  /** Empty for a repository that was copied in without its config. */
  get workspace(): string {
    return this.repository.config.read()["coppice.workspace"] ?? "";
  }

  /** Goes to where HEAD is now. */
  reload(): void {
    if (this.#retreat) return;
    const target = this.repository.refs.head();
    const head = OID.test(target) ? target : this.repository.refs.read(target);
    // Another process may have left that branch, and removed it, between the two reads.
    if (!head && this.repository.refs.head() !== target) return void this.reload();
    if (!head) throw damaged(`The active branch ${target} is missing from ${this.path}`);
    this.#branch = OID.test(target) ? "detached" : target.slice(BRANCHES.length);
    this.#head = head;
  }

  /** Leaves a damaged head for an intact commit. Nothing changes on disk until the next message. */
  retreat(position: Position): void {
    this.#retreat = position;
    this.#head = position.head;
    this.#branch = position.branch ?? RECOVERED;
  }

  /** Throws `upgrade` if the history is in a newer format than the config admits. Every write starts with it. */
  checkWritable(): void {
    if (this.#formatChecked || this.history.hasReadFormat) return;
    let left = this.repository.config.read()["coppice.format"] ? FORMAT_LOOK_BACK : Infinity;
    unlessDamaged(() => {
      for (const { message } of this.history.walk(this.#head)) if (message.kind === "checkpoint" || --left === 0) break;
    });
    this.#formatChecked = true;
  }

  /** Goes to the end of the last whole turn at HEAD, leaving out one that another writer has under way. */
  settle(): void {
    for (this.reload(); ; ) {
      const seen = this.#head;
      const base = this.#turns.base(this.id, this.#branch);
      if (base) this.#head = base;
      else this.reload();
      if (base || this.#head === seen) return;
    }
  }

  /** Until `endTurn`, no other turn is written between this one's messages. */
  beginTurn(): void {
    this.endTurn();
    this.#checkPresent();
    this.#prepareToWrite();
    this.#endTurn = this.#turns.claim(this.id, this.#branch, this.#head);
    const { refs } = this.repository;
    const ref = BRANCHES + this.#branch;
    if (!this.#endTurn || refs.read(ref) !== this.#head) this.#diverge(this.#head, true);
    else if (refs.head() !== ref) refs.setHead(ref);
  }

  endTurn(): void {
    this.#endTurn?.();
    this.#endTurn = undefined;
  }

  /** Durable on return. `merged` is a second parent. */
  append(message: Message, options: { files?: FileState[]; merged?: string } = {}): Entry {
    const batch = this.batch();
    const commit = batch.add(options.merged ? [this.#head, options.merged] : [this.#head], message, options.files);
    const entry = new History(batch.objects).entry(commit);
    this.save(batch);
    this.advance(commit);
    return entry;
  }

  /** For writing many commits at once: add to it, `save` it, then move branches to them. */
  batch(): Batch {
    return new Batch(this.#now, this.repository.objects);
  }

  save(batch: Batch): void {
    this.#checkPresent();
    this.checkWritable();
    batch.objects.write(this.repository.objects);
  }

  /** Moves this writer on to a saved descendant of its head. */
  advance(commit: string): void {
    this.#prepareToWrite();
    // Outside a turn of its own, a writer must not land in the middle of someone else's.
    const intruding = !this.#endTurn && this.#turns.base(this.id, this.#branch) !== undefined;
    // It is there already if an earlier attempt failed only at the last sync.
    const moved = !intruding && [this.#head, commit].some((from) => this.moveBranch(this.#branch, from, commit));
    if (!moved) this.#diverge(commit, !!this.#endTurn);
    if (this.#appends === 0) this.repository.syncPath();
    this.#head = commit;
    if (++this.#appends % APPENDS_BETWEEN_PACKS === 0) this.tidy();
  }

  /** Packs and clears leftovers. Call it when nobody is waiting; a failure is left for the next call. */
  tidy(): void {
    bestEffort(() => {
      this.checkWritable();
      this.repository.tidy();
    });
    this.#tidyStore?.();
  }

  resolve(revision: string): string {
    return resolveRevision(this, revision);
  }

  branches(): Map<string, string> {
    return this.repository.refs.list(BRANCHES);
  }

  tags(): Map<string, string> {
    const { refs, objects } = this.repository;
    const peeled = Array.from(refs.list(TAGS), ([name, oid]): [string, string] => [name, peel(objects, oid)]);
    // Stock git can tag a tree or a blob too.
    return new Map(peeled.filter(([, oid]) => objects.read(oid).type === "commit"));
  }

  /** The commits from which every message is reached, the head first. An unreadable ref is an error, not a gap. */
  tips(): string[] {
    return [...new Set([this.#head, ...this.repository.refs.listWhole(BRANCHES).values(), ...this.tags().values()])];
  }

  /** Creates (`from` undefined), moves or deletes (`to` undefined) a branch, unless it is no longer at `from`. */
  moveBranch(name: string, from: string | undefined, to: string | undefined): boolean {
    this.checkWritable();
    return this.repository.refs.update(BRANCHES + name, from, to);
  }

  /** Creates `stem`, or else the first free one of `stem-2`, `stem-3`..., and returns its name. */
  createBranch(stem: string, commit: string): string {
    const taken = this.repository.refs.names(BRANCHES).map((name) => `${name.toLowerCase()}/`);
    for (let number = 1; ; number++) {
      const name = number === 1 ? stem : `${stem}-${number}`;
      const free = !taken.some((other) => other.startsWith(`${BRANCHES}${name.toLowerCase()}/`));
      if (free && this.moveBranch(name, undefined, commit)) return name;
    }
  }

  /** Makes a branch the active one, here and for whoever opens the session next. */
  switchTo(branch: string): void {
    const head = this.repository.refs.read(BRANCHES + branch);
    if (!head) throw new CoppiceError("not-found", `There is no branch ${JSON.stringify(branch)} in this session`);
    this.checkWritable();
    this.repository.refs.setHead(BRANCHES + branch);
    this.#retreat = undefined;
    this.#branch = branch;
    this.#head = head;
  }

  name(): string {
    const given = unlessDamaged(() => {
      const named = this.repository.refs.read(NAME_REF);
      return named && oneLine(this.history.entry(named).message.text, LONGEST_NAME);
    });
    if (given !== undefined) return given;
    const prompt = unlessDamaged(() => this.history.conversation(this.#head).find((entry) => isKind(entry, "user")));
    return oneLine(prompt?.message.text ?? "", 60);
  }

  rename(name: string): void {
    if (!name.trim()) throw new CoppiceError("usage", "A session's name cannot be empty");
    const { refs } = this.repository;
    for (;;) {
      const previous = refs.read(NAME_REF);
      const batch = this.batch();
      const commit = batch.add(previous ? [previous] : [], nameMessage(name));
      this.save(batch);
      if (refs.update(NAME_REF, previous, commit)) return;
    }
  }

  /** Makes this the session that its workspace continues by default. */
  markUsed(): void {
    this.checkWritable();
    this.repository.config.update({ "coppice.used": String(this.#now()), "coppice.background": undefined });
  }

  /** Writing would make the folder again, as a broken repository. */
  #checkPresent(): void {
    if (this.repository.disk.stat(this.repository.objects.folder)) return;
    throw new CoppiceError("conflict", `The session ${this.id} was deleted meanwhile`, {
      hint: `\`trash restore ${this.id}\` brings it back, and /new starts another.`,
    });
  }

  #prepareToWrite(): void {
    this.checkWritable();
    if (!this.#retreat) return;
    const { head } = this.#retreat;
    this.#branch = this.#retreat.branch ??= this.createBranch(RECOVERED, head);
    this.switchTo(this.#branch);
    this.#head = head;
  }

  #diverge(commit: string, inTurn: boolean): void {
    this.endTurn();
    // `redact` removes the commits that it rewrites, and a branch at one of them would be broken.
    const { objects } = this.repository;
    objects.packs();
    if (!objects.has(this.#head)) {
      const hint = `Open it again: /use ${this.id}.`;
      throw new CoppiceError("conflict", "Another process has rewritten this session's history", { hint });
    }
    this.#branch = this.createBranch(this.#branch.replace(/-\d+$/, ""), commit);
    if (inTurn) this.#endTurn = this.#turns.claim(this.id, this.#branch, this.#head) ?? (() => {});
  }
}
