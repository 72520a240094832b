import { type SearchQuery, type SearchResult, search } from "../../store/search/index.ts";
import { withMovedSessions } from "../sessions/resume.ts";
import { progressOf, type Reader, warnOfProblems } from "./reading.ts";

export { anyOf } from "../../store/search/matcher.ts";
export { DEFAULT_LIMIT } from "../../store/search/query.ts";

export async function searchMessages({ app, ui, signal }: Reader, query: SearchQuery): Promise<SearchResult> {
  const run = (): Promise<SearchResult> => search(app.store, query, { signal, onProgress: progressOf(ui, "Indexing") });
  const result = await (query.workspace === undefined ? run() : withMovedSessions(app, ui, run));
  warnOfProblems(ui, result.problems);
  return result;
}
