import type { SearchOptions, SearchResult } from "../../store/search/index.ts";
import type { App } from "../app.ts";
import type { Interaction } from "../interaction.ts";

/** Who has asked for work that goes through many sessions. It can be stopped, and shows how far it is. */
export interface Reader {
  app: App;
  ui: Interaction;
  signal: AbortSignal;
}

export function progressOf(ui: Interaction, verb: string): NonNullable<SearchOptions["onProgress"]> {
  return (done, total) => ui.progress(`${verb} sessions: ${done} of ${total}`);
}

export function warnOfProblems(ui: Interaction, problems: SearchResult["problems"]): void {
  for (const { session, message } of problems) {
    ui.notice(`Session ${session} could not be read in full: ${message}`, "warning");
  }
}
