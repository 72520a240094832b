import { type SearchQuery, type SearchResult, search } from "../store/search/index.ts";
import { progressOf, type Reader, warnOfProblems } from "./reading.ts";
import { adoptMovedSessions } from "./resume.ts";

export { anyOf } from "../store/search/matcher.ts";
export { DEFAULT_LIMIT } from "../store/search/query.ts";

export async function searchMessages({ app, ui, signal }: Reader, query: SearchQuery): Promise<SearchResult> {
  const run = (): Promise<SearchResult> => search(app.store, query, { signal, onProgress: progressOf(ui, "Indexing") });
  let result = await run();
  // Looking for a moved project's sessions checks every repository again, so it waits until there are none here.
  if (result.sessions === 0 && query.workspace !== undefined) {
    await adoptMovedSessions(app, ui);
    result = await run();
  }
  warnOfProblems(ui, result.problems);
  return result;
}
