import { CoppiceError } from "../../core/errors.ts";
import { Pace } from "../pace.ts";
import { Problems } from "../problems.ts";
import type { Store } from "../store.ts";
import { HitFinder } from "./hits.ts";
import { indexFolder, Lookup } from "./lookup.ts";
import { matchersFor } from "./matcher.ts";
import { DEFAULT_LIMIT, type SearchOptions, type SearchQuery, type SearchResult } from "./query.ts";

export type { SearchHit, SearchOptions, SearchQuery, SearchResult } from "./query.ts";

/** Finds messages on every branch, as the repositories are now. */
export async function search(store: Store, query: SearchQuery, options: SearchOptions = {}): Promise<SearchResult> {
  const { workspace, session, limit = DEFAULT_LIMIT } = query;
  if (!(limit >= 1 && Math.floor(limit) === limit)) {
    throw new CoppiceError("usage", `The limit cannot be ${limit}`, { hint: "Give a whole number from 1." });
  }
  const { whole, scattered } = matchersFor(query);
  const pace = new Pace(options.signal);
  const problems = new Problems();
  if (pace.due) await pace.pause();
  const entries = store.catalogue.entries({ workspace }).filter(({ id }) => id === (session ?? id));
  const lookup = new Lookup(store, pace, problems);
  await lookup.cover(entries, options.onProgress);

  const finder = new HitFinder(store, query, pace, problems);
  const exact = await finder.newest(lookup.candidates(whole.fragments), whole, limit + 1);
  const hits =
    exact.length === 0 && scattered
      ? await finder.newest(lookup.candidates(scattered.fragments), scattered, limit + 1)
      : exact;
  lookup.close(workspace === undefined && session === undefined);
  return {
    hits: hits.slice(0, limit),
    more: hits.length > limit,
    scattered: hits.length > exact.length,
    sessions: entries.length,
    problems: problems.list(),
  };
}

/** Does now what the next search or listing would have to do first. Call it after writing many sessions. */
export async function updateIndex(store: Store, options: SearchOptions = {}): Promise<void> {
  const lookup = new Lookup(store, new Pace(options.signal), new Problems());
  await lookup.cover(store.catalogue.entries(), options.onProgress);
  lookup.close(true);
}

/** Removes the index, for when every trace of some text has to leave the disk. */
export function forgetIndex(store: Store): void {
  store.disk.removeTree(indexFolder(store));
}
