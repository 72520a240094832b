import { describeError } from "../../core/errors.ts";
import type { Store } from "../store.ts";
import { matcherFor } from "./matcher.ts";
import { DEFAULT_LIMIT, type SearchHit, type SearchOptions, type SearchQuery, type SearchResult } from "./query.ts";
import { searchableText } from "./text.ts";

export type { SearchHit, SearchOptions, SearchQuery, SearchResult } from "./query.ts";

/** Finds messages on every branch, as the repositories are now. */
export async function search(store: Store, query: SearchQuery, options: SearchOptions = {}): Promise<SearchResult> {
  const { kinds, model, since = -Infinity, until = Infinity, limit = DEFAULT_LIMIT } = query;
  const matcher = matcherFor(query);
  const found: [SearchHit[], SearchHit[]] = [[], []];
  const problems: SearchResult["problems"] = [];
  for (const { id, name, workspace } of store.catalogue.entries({ workspace: query.workspace })) {
    options.signal?.throwIfAborted();
    if (id !== (query.session ?? id)) continue;
    try {
      const session = store.open(id);
      for (const { commit, message } of session.history.graph(session.tips())) {
        const author = "model" in message ? message.model : undefined;
        if (message.time < since || message.time >= until || (kinds?.length && !kinds.includes(message.kind))) continue;
        if (model && !author?.toLowerCase().includes(model.toLowerCase())) continue;
        const match = matcher.match(searchableText(message));
        if (!match) continue;
        const { snippet, highlights } = match;
        const time = new Date(message.time).toISOString();
        const hit = {
          session: id,
          commit,
          snippet,
          highlights,
          kind: message.kind,
          model: author,
          time,
          name,
          workspace,
        };
        found[match.whole ? 0 : 1].push(hit);
      }
    } catch (error) {
      problems.push({ session: id, message: describeError(error) });
    }
  }
  const scattered = found[0].length === 0 && found[1].length > 0;
  const oldestFirst = found[scattered ? 1 : 0].sort((a, b) => a.time.localeCompare(b.time));
  const unique = new Map(oldestFirst.map((hit) => [query.perSession ? hit.session : hit.commit, hit]));
  const hits = [...unique.values()].sort((a, b) => b.time.localeCompare(a.time));
  return { hits: hits.slice(0, limit), more: hits.length > limit, scattered, problems };
}

/** Does now what the next search would have to do first. Call it after writing many sessions. */
export async function updateIndex(store: Store, options: SearchOptions = {}): Promise<void> {
  options.signal?.throwIfAborted();
  store.catalogue.entries({ totals: true });
}

/** Removes the index, for when every trace of some text has to leave the disk. */
export function forgetIndex(store: Store): void {
  store.disk.removeTree(`${store.cacheFolder}/search`);
}
