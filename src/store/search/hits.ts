import type { Entry } from "../../core/message.ts";
import type { History } from "../history.ts";
import type { Pace } from "../pace.ts";
import type { Problems } from "../problems.ts";
import type { Store } from "../store.ts";
import type { Candidate } from "./lookup.ts";
import type { Matcher } from "./matcher.ts";
import type { SearchHit, SearchQuery } from "./query.ts";
import { searchableText } from "./text.ts";

/** Each holds its pack's blocks in memory. */
const OPEN_SESSIONS = 8;

interface Found {
  hit: SearchHit;
  time: number;
  origins: number;
  /** Settles equal times, which imports often have: later in a conversation is less. */
  order: number;
}

/** Checks candidates against the commits themselves, so the index can cost time but never give a wrong hit. */
export class HitFinder {
  readonly #store: Store;
  readonly #query: SearchQuery;
  readonly #pace: Pace;
  readonly #problems: Problems;
  readonly #histories = new Map<string, History>();
  #read = 0;

  constructor(store: Store, query: SearchQuery, pace: Pace, problems: Problems) {
    this.#store = store;
    this.#query = query;
    this.#pace = pace;
    this.#problems = problems;
  }

  /** The newest `wanted` hits. It stops when no candidate that is left can hold a newer one. */
  async newest(candidates: Candidate[], matcher: Matcher, wanted: number): Promise<SearchHit[]> {
    const { since = -Infinity, until = Infinity, perSession } = this.#query;
    const inTime = candidates.filter((run) => run.newest >= since && run.oldest < until);
    let found = new Map<string, Found>();
    let cutoff = -Infinity;
    for (const run of inTime.sort((a, b) => b.newest - a.newest)) {
      if (run.newest < cutoff) break;
      if (perSession && (found.get(run.entry.id)?.time ?? -Infinity) >= run.newest) continue;
      for (const next of this.#check(run, matcher, Math.max(since, cutoff), until)) {
        const key = perSession ? next.hit.session : next.hit.commit;
        const known = found.get(key);
        if (!known || (perSession ? next.time > known.time : next.origins < known.origins)) found.set(key, next);
      }
      // Not after every run, which would make a large limit quadratic.
      if (found.size >= (cutoff === -Infinity ? wanted : wanted + Math.floor(wanted / 8) + 1)) {
        const kept = [...found].sort(([, a], [, b]) => newestFirst(a, b)).slice(0, wanted);
        found = new Map(kept);
        cutoff = kept.at(-1)?.[1].time ?? cutoff;
      }
      if (this.#pace.due) await this.#pace.pause();
    }
    return [...found.values()]
      .sort(newestFirst)
      .slice(0, wanted)
      .map(({ hit }) => hit);
  }

  #check(run: Candidate, matcher: Matcher, since: number, until: number): Found[] {
    const { id: session, name, workspace } = run.entry;
    const { kinds, model } = this.#query;
    const entries = this.#entries(run).filter(
      ({ message }) =>
        message.time >= since &&
        message.time < until &&
        (!kinds?.length || kinds.includes(message.kind)) &&
        (!model || ("model" in message && message.model?.toLowerCase().includes(model.toLowerCase()))),
    );
    const texts = entries.map(({ message }) => this.#problems.attempt(session, () => searchableText(message)) ?? "");
    const matches = matcher.match(texts);
    return entries.flatMap(({ commit, message }, at) => {
      const match = matches[at];
      if (!match) return [];
      const { kind, time } = message;
      const about = { kind, model: "model" in message ? message.model : undefined, time: new Date(time).toISOString() };
      const hit = { session, commit, ...match, ...about, name, workspace };
      return { hit, time, origins: run.origins, order: this.#read++ };
    });
  }

  #entries({ entry: { id }, tip, count }: Candidate): Entry[] {
    const entries: Entry[] = [];
    this.#problems.attempt(id, () => {
      const history = this.#histories.get(id) ?? this.#store.open(id).history;
      if (this.#histories.size === OPEN_SESSIONS && !this.#histories.has(id)) this.#histories.clear();
      this.#histories.set(id, history);
      for (const entry of history.walk(tip)) if (entries.push(entry) === count) break;
    });
    return entries;
  }
}

/** The same however the index is laid out. */
function newestFirst(a: Found, b: Found): number {
  const [first, second] = [a.hit.session, b.hit.session];
  return b.time - a.time || (first === second ? a.order - b.order : first < second ? -1 : 1);
}
