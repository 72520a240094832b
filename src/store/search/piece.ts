import type { Entry } from "../../core/message.ts";
import type { History } from "../history.ts";
import type { Problems } from "../problems.ts";
import { Filters } from "./filter.ts";
import type { Keys } from "./keys.ts";
import { fold, searchableText } from "./text.ts";

/** A run ends at either size. Shorter ones make the index larger, longer ones make each candidate dearer to read. */
const RUN_KEYS = 9000;
const RUN_MESSAGES = 100;

/** `count` commits, from `tip` back along first parents. */
export interface Run {
  tip: string;
  count: number;
  oldest: number;
  newest: number;
}

export interface FilteredRun extends Run {
  filters: Uint8Array;
}

/** Says which commits a piece of the index covers. Commits never change, so that stays true for ever. */
export interface Coverage {
  session: string;
  /** With the pieces under it, it covers all that these commits lead to, and nothing else. Sorted, and joined by spaces. */
  tips: string;
  /** How many pieces are under it, and the tips of the next one down. */
  depth: number;
  base: string;
  /** How many forks and clones lie in that history: fewest in the session that wrote a shared commit. */
  origins: number;
  madeAt: number;
}

export interface NewPiece extends Coverage {
  runs: FilteredRun[];
}

/**
 * Indexes what `tips` lead to, reading the first tip's conversation first. If the session only grew since `base`,
 * the piece lies on top of that one; otherwise it stands alone. It yields each message as it is read.
 */
export function* makePiece(
  source: { session: string; history: Pick<History, "entry">; tips: string[] },
  base: Coverage | undefined,
  keys: Keys,
  problems: Problems,
): Generator<Entry, NewPiece> {
  const { session, history, tips } = source;
  const alone = { depth: 0, base: "" };
  const piece: NewPiece = { session, tips: tipsKey(tips), ...alone, origins: 0, madeAt: Date.now(), runs: [] };
  const visited = new Set<string>();
  let sawRoot = false;

  function* cover(starts: string[], stops: Set<string>): Generator<Entry, string[]> {
    const met = new Set<string>();
    for (const start of starts) {
      const runs = new RunWriter(keys, piece.runs);
      for (let next: string | undefined = start; next && !visited.has(next); ) {
        if (stops.has(next)) {
          met.add(next);
          break;
        }
        visited.add(next);
        const commit: string = next;
        const entry = problems.attempt(session, () => history.entry(commit));
        if (!entry) break;
        runs.add(entry, problems.attempt(session, () => searchableText(entry.message)) ?? "");
        if (entry.message.kind === "origin") piece.origins++;
        sawRoot ||= entry.parents.length === 0;
        starts.push(...entry.parents.slice(1));
        next = entry.parents[0];
        yield entry;
      }
      runs.end();
    }
    return [...met];
  }

  const known = new Set(base?.tips.split(" "));
  const met = yield* cover([...tips], known);
  if (base && met.length === known.size && !sawRoot) {
    return { ...piece, depth: base.depth + 1, base: base.tips, origins: piece.origins + base.origins };
  }
  yield* cover(met, new Set());
  return piece;
}

export function tipsKey(tips: string[]): string {
  return tips.toSorted().join(" ");
}

/** Cuts one line of commits, newest first, into runs. */
class RunWriter {
  readonly #keys: Keys;
  readonly #runs: FilteredRun[];
  #run: Run | undefined;
  #filters: Filters | undefined;
  #textLength = 0;

  constructor(keys: Keys, runs: FilteredRun[]) {
    this.#keys = keys;
    this.#runs = runs;
  }

  add({ commit, message: { time } }: Entry, text: string): void {
    const { tip = commit, count = 0, oldest = time, newest = time } = this.#run ?? {};
    this.#run = { tip, count: count + 1, oldest: Math.min(oldest, time), newest: Math.max(newest, time) };
    this.#textLength += text.length;
    this.#keys.addText(fold(text), (keys, share) => this.#keep(keys, keys.length / share));
    if (this.#filters || this.#keys.count >= RUN_KEYS || this.#run.count === RUN_MESSAGES) this.end();
  }

  end(): void {
    if (!this.#run) return;
    const keys = this.#keys.take();
    this.#runs.push({ ...this.#run, filters: this.#keep(keys, keys.length).bytes });
    this.#run = this.#filters = undefined;
    this.#textLength = 0;
  }

  #keep(keys: Int32Array, expected: number): Filters {
    this.#filters ??= new Filters(expected, this.#textLength);
    this.#filters.add(keys);
    return this.#filters;
  }
}
