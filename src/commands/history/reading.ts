import type { Interaction } from "../../app/interaction.ts";
import type { SearchOptions, SearchResult } from "../../store/search/index.ts";
import type { CommandContext } from "../command.ts";

/** For work that goes through many sessions: it can be stopped, and shows how far it is. */
export function watched({ ui, signal }: CommandContext, verb: string): SearchOptions {
  return { signal, onProgress: (done, total) => ui.progress(`${verb} sessions: ${done} of ${total}`) };
}

export function warnOfProblems(ui: Interaction, problems: SearchResult["problems"]): void {
  for (const { session, message } of problems) {
    ui.notice(`Session ${session} could not be read in full: ${message}`, "warning");
  }
}
