// Removes text from the repositories of this machine for good.
import { CoppiceError } from "../core/errors.ts";
import type { Message } from "../core/message.ts";
import { peel } from "../store/git/commit.ts";
import { OID } from "../store/git/object.ts";
import { ObjectBatch } from "../store/git/object-batch.ts";
import { removeObjects } from "../store/git/packing.ts";
import { reachable } from "../store/git/reachable.ts";
import type { Repository } from "../store/git/repository.ts";
import { History } from "../store/history.ts";
import { Rewriter } from "../store/rewrite.ts";
import { SNAPSHOTS_REF } from "../store/snapshots.ts";
import type { Store } from "../store/store.ts";
import { type Ledger, readLedgers, writeRecord } from "./ledger.ts";
import { placeOf, type Redactions, readRedactions, rememberRedactions, writeRedactions } from "./redactions.ts";
import { MASK, type Mask } from "./secrets/mask.ts";

const COMMIT_ID = /\b[0-9a-f]{40}\b/g;

/** The rewriting of one repository. Making it changes nothing. */
export class Redaction {
  readonly repository: Repository;
  /** New ids by old, of the commits that change. */
  readonly replaced = new Map<string, string>();
  readonly #mask: Mask;
  readonly #batch: ObjectBatch;
  readonly #moves: { from: string; to: string; before: string; after: string }[] = [];
  readonly #before: Set<string>;

  /** `elsewhere` holds what the relatives that this one descends from replace, and is added to. */
  constructor(repository: Repository, mask: Mask, elsewhere: Map<string, string>) {
    const { objects, refs } = repository;
    this.repository = repository;
    this.#mask = mask;
    this.#batch = new ObjectBatch(objects);
    const tips = tipsOf(repository);
    this.#before = new Set(reachable(objects, tips.values()).keys());
    const revision = { ...mask.revision(), elsewhere: (commit: string) => elsewhere.get(commit) };
    const conversation = new Rewriter(this.#batch, revision);
    // A snapshot names its prompt's commit, so snapshots go last.
    const relinked = (message: Message): Message => {
      const text = message.text.replace(COMMIT_ID, (commit) => conversation.renamed.get(commit) ?? commit);
      return text === message.text ? message : { ...message, text };
    };
    const snapshots = new Rewriter(this.#batch, { ...revision, message: relinked });
    const taken = new Set(refs.names());
    for (const [from, before] of [...tips].sort(
      ([a], [b]) => Number(a === SNAPSHOTS_REF) - Number(b === SNAPSHOTS_REF),
    )) {
      const commit = peel(objects, before);
      const after = (from === SNAPSHOTS_REF ? snapshots : conversation).rewrite(commit);
      const to = this.#nameFor(from, taken);
      // An annotated tag that is affected becomes a plain one.
      const { body } = objects.read(before);
      if (after !== commit || to !== from || mask.bytes(body) !== body) this.#moves.push({ from, to, before, after });
    }
    for (const [before, after] of [...conversation.renamed, ...snapshots.renamed]) {
      if (before !== after) for (const map of [this.replaced, elsewhere]) map.set(before, after);
    }
  }

  get changesRefs(): boolean {
    return this.#moves.length > 0;
  }

  /** The new objects are durable before any ref leads to them. */
  moveRefs(store: Store, now: number): void {
    if (!this.changesRefs) return;
    const { refs, objects, disk, path } = this.repository;
    rememberRedactions(store, this.#recordRedactions(now));
    this.#batch.write(objects);
    for (const { from, to, before, after } of this.#moves) {
      if (from === "HEAD") disk.replace(`${path}/HEAD`, `${after}\n`);
      else {
        const moved = refs.update(to, to === from ? before : undefined, after);
        if (moved && to !== from && refs.head() === from) refs.setHead(to);
        if (moved && (to === from || refs.update(from, before, undefined))) continue;
        throw new CoppiceError("conflict", `${path} was written to meanwhile`, { hint: "Run the command again." });
      }
    }
    this.#updateRecords();
  }

  /** The objects that its refs led to before. */
  formerObjects(): Set<string> {
    return this.#before;
  }

  /** Removes what no ref leads to and either holds the text or is among `former`. */
  removeLeftovers(former: (oid: string) => boolean): void {
    const { objects, disk, path } = this.repository;
    // First, since a pack that a killed process left halfway may hold the text too.
    this.repository.clearLeftovers();
    const needed = reachable(objects, tipsOf(this.repository).values());
    const holdsText = (oid: string): boolean => {
      const { body } = objects.read(oid);
      return this.#mask.bytes(body) !== body;
    };
    removeObjects(
      objects,
      new Set(objects.list().filter((oid) => !needed.has(oid) && (former(oid) || holdsText(oid)))),
    );
    // Stock git's notes of commits that are gone now.
    const notes = ["logs", "FETCH_HEAD", "ORIG_HEAD", "objects/info/commit-graph", "objects/info/commit-graphs"];
    if (this.changesRefs) for (const name of notes) disk.removeTree(`${path}/${name}`);
  }

  #nameFor(ref: string, taken: Set<string>): string {
    const [, kind, name] = /^(refs\/(?:heads|tags)\/)(.+)$/.exec(ref) ?? [];
    if (!name || this.#mask.text(name) === name) return ref;
    const stem = kind + this.#mask.text(name).replaceAll(MASK, "redacted");
    let free = stem;
    for (let number = 2; taken.has(free); number++) free = `${stem}-${number}`;
    taken.add(free);
    return free;
  }

  #recordRedactions(at: number): Redactions {
    const history = new History(this.#batch);
    const added: Redactions = {};
    const snapshots = new Set(
      Array.from(history.walk(this.repository.refs.read(SNAPSHOTS_REF)), ({ commit }) => commit),
    );
    const known = readRedactions(this.repository);
    for (const [before, after] of this.replaced) {
      const entry = history.entry(before);
      if (snapshots.has(before) || this.replaced.has(entry.parents[0] ?? "")) continue;
      const place = placeOf(entry);
      const others = (added[place] ?? known[place])?.commits.filter((commit) => !this.replaced.has(commit)) ?? [];
      added[place] = { commits: [...others, after], at };
    }
    writeRedactions(this.repository, { ...known, ...added });
    return added;
  }

  /** The config and the ledgers name commits and branches too. */
  #updateRecords(): void {
    const { config } = this.repository;
    const current = (commit: string): string => this.replaced.get(commit) ?? commit;
    const holdsText = (text: string): boolean => this.#mask.text(text) !== text;
    const ofBranches = Object.entries(config.read()).filter(([key]) => key.startsWith("branch."));
    const revised = ofBranches.map(([key, value = ""]) => [
      key,
      holdsText(`${key} ${value}`) ? undefined : value.replace(COMMIT_ID, current),
    ]);
    config.update(Object.fromEntries(revised));
    for (const [key, { address, tips, state, position, copy }] of readLedgers(this.repository)) {
      const seen = { tips, state, position };
      const pairs = copy?.pairs.map(([published, local]): [string, string] => [published, current(local)]) ?? [];
      const ledger: Ledger = {
        address,
        ...(holdsText(JSON.stringify(seen)) ? { tips: {}, state: {} } : seen),
        copy: copy && {
          ...copy,
          pairs: pairs.filter(([published]) => !this.replaced.has(published)),
          sources: copy.sources.map(current),
        },
      };
      writeRecord(this.repository, key, ledger);
    }
  }
}

/** Every ref, and a detached HEAD. */
function tipsOf({ refs }: Repository): Map<string, string> {
  const tips = new Map(refs.names().map((name) => [name, refs.read(name) as string]));
  return OID.test(refs.head()) ? tips.set("HEAD", refs.head()) : tips;
}
