import type { CatalogueEntry } from "../catalogue.ts";
import type { History } from "../history.ts";
import type { Pace } from "../pace.ts";
import type { Problems } from "../problems.ts";
import { Tally, type Totals } from "../session-facts.ts";
import type { Store } from "../store.ts";
import { probesFor } from "./filter.ts";
import { Keys } from "./keys.ts";
import { type Coverage, makePiece, type NewPiece, type Run, tipsKey } from "./piece.ts";
import type { SearchOptions } from "./query.ts";
import type { Segment, StoredPiece } from "./segment.ts";
import { Shelf } from "./shelf.ts";

/** Of a longer query's keys, a sample is enough. */
const MOST_KEYS = 48;
/** A session is indexed afresh once it has this many more pieces than its first has runs. */
const SPARE_PIECES = 16;

/** Commits that may match. The session's branches lead to all of them. */
export interface Candidate extends Run {
  entry: CatalogueEntry;
  origins: number;
}

interface Covered {
  entry: CatalogueEntry;
  origins: number;
  stack: StoredPiece[];
  /** What could not be saved, and so is a candidate for every query. */
  rest?: Run[];
}

export function indexFolder(store: Store): string {
  return `${store.cacheFolder}/search`;
}

/** The index as it bears on some sessions at one moment. */
export class Lookup {
  readonly #problems: Problems;
  readonly #store: Store;
  readonly #pace: Pace;
  readonly #shelf: Shelf;
  readonly #covered = new Map<string, Covered>();
  readonly #keys = new Keys();
  /** A listing needs the same commits read, so they are counted on the way. */
  readonly #totals = new Map<string, Totals>();

  constructor(store: Store, pace: Pace, problems: Problems) {
    this.#problems = problems;
    this.#store = store;
    this.#pace = pace;
    this.#shelf = new Shelf(store.disk, indexFolder(store));
  }

  /** Brings the index up to date for these sessions. What is done by the time it is cancelled is kept. */
  async cover(entries: CatalogueEntry[], onProgress: SearchOptions["onProgress"]): Promise<void> {
    const stale = entries.filter((entry) => !this.#adopt(entry));
    const unsaved: CatalogueEntry[] = [];
    const save = (): void => {
      this.#shelf.save();
      for (const entry of unsaved.splice(0)) this.#adopt(entry);
    };
    try {
      for (const [done, entry] of stale.entries()) {
        await this.#index(entry);
        unsaved.push(entry);
        if (this.#shelf.isFull) save();
        onProgress?.(done + 1, stale.length);
      }
    } finally {
      save();
      this.flush();
    }
  }

  /** Indexes a new session whose messages are at hand, so that `cover` need not read it. The head is the first tip. */
  async prepare(session: string, history: Pick<History, "entry">, tips: string[]): Promise<void> {
    await this.#addPiece(session, history, tips, undefined);
    if (this.#shelf.isFull) this.#shelf.save();
  }

  /** Saves what was prepared. */
  flush(): void {
    this.#shelf.save();
    this.#store.catalogue.keepTotals(this.#totals);
    this.#totals.clear();
  }

  /** Every run that may hold all these folded fragments. */
  candidates(fragments: string[]): Candidate[] {
    for (const fragment of fragments) this.#keys.addFragment(fragment);
    // The last keys span the most letters, and so tend to be the rarest.
    const keys = [...this.#keys.take()].reverse();
    const probes = probesFor(keys.filter((_, at) => at % Math.ceil(keys.length / MOST_KEYS) === 0));
    const found: Candidate[] = [];
    const bySegment = new Map<Segment, Covered[]>();
    this.#covered.forEach((covered) => {
      covered.rest?.forEach((run) => void found.push({ ...run, entry: covered.entry, origins: covered.origins }));
      covered.stack.forEach(({ segment, firstRun, runCount }) => {
        if (!bySegment.has(segment)) bySegment.set(segment, new Array(segment.runCount));
        bySegment.get(segment)?.fill(covered, firstRun, firstRun + runCount);
      });
    });
    for (const [segment, owners] of bySegment) {
      for (const number of this.#shelf.sift(segment, probes)) {
        const owner = owners[number];
        if (owner) found.push({ ...segment.run(number), entry: owner.entry, origins: owner.origins });
      }
    }
    return found;
  }

  /** Drops what is out of date. With `coveredAll`, a session that was not covered no longer exists. */
  close(coveredAll: boolean): void {
    const mayExist = (session: string): boolean => !coveredAll && (!this.#shelf.grew || this.#store.has(session));
    this.#shelf.compact((piece) => this.#covered.get(piece.session)?.stack.includes(piece) ?? mayExist(piece.session));
  }

  /** False if the saved index does not cover the session as it is now. */
  #adopt(entry: CatalogueEntry): boolean {
    if (entry.problem) {
      this.#problems.add(entry.id, entry.problem.message);
      return true;
    }
    const tips = entry.tips.length === 0 ? entry.head : tipsKey([entry.head, ...entry.tips]);
    const stack = this.#shelf.stack(entry.id, tips);
    const top = stack[0];
    if (top?.tips !== tips) return false;
    this.#covered.set(entry.id, { entry, origins: top.origins, stack });
    return true;
  }

  async #index(entry: CatalogueEntry): Promise<void> {
    const tips = [entry.head, ...entry.tips];
    const stack = this.#shelf.stack(entry.id, tipsKey(tips));
    const base = stack.length < SPARE_PIECES + (stack.at(-1)?.runCount ?? 0) ? stack[0] : undefined;
    const history = this.#problems.attempt(entry.id, () => this.#store.open(entry.id).history);
    if (!history) return;
    const piece = await this.#addPiece(entry.id, history, tips, base);
    const rest = piece.runs.map(({ tip, count, oldest, newest }) => ({ tip, count, oldest, newest }));
    this.#covered.set(entry.id, { entry, origins: piece.origins, stack: piece.depth > 0 ? stack : [], rest });
  }

  async #addPiece(
    session: string,
    history: Pick<History, "entry">,
    tips: string[],
    base: Coverage | undefined,
  ): Promise<NewPiece> {
    const tally = new Tally(session, tips[0] ?? "");
    const making = makePiece({ session, history, tips }, base, this.#keys, this.#problems);
    let step = making.next();
    for (; !step.done; step = making.next()) {
      const read = step.value;
      this.#problems.attempt(session, () => tally.add(read));
      if (this.#pace.due) await this.#pace.pause();
    }
    // A piece with gaps is not kept, so the damage is reported until it is mended.
    if (!this.#problems.has(session)) {
      this.#shelf.add(step.value);
      if (tally.isComplete) this.#totals.set(session, tally.totals);
    }
    return step.value;
  }
}
