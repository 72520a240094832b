import type { App } from "../app.ts";
import { revisePrompts } from "../chat/prompt-history.ts";

/**
 * Clears the copies of sessions' text that lie outside the repositories and the cache: their transcripts, which are
 * written again when next needed, and the prompt history. `revise` gives what to keep of an entry, if anything.
 */
export function forgetCopies(app: App, ids: string[], revise: (typed: string) => string | undefined): void {
  for (const id of ids) app.disk.remove(`${app.home}/transcripts/${id}.md`);
  revisePrompts(app, revise);
}
