import { withMovedSessions } from "../../app/sessions/resume.ts";
import type { SessionSummary } from "../../store/store.ts";
import type { CommandContext } from "../command.ts";
import { formatAge, formatTokens } from "../quantities.ts";

export interface Scope {
  all: boolean;
  active?: boolean;
}

export async function listSessions({ app, ui }: CommandContext, { all, active }: Scope): Promise<SessionSummary[]> {
  const sessions = all ? app.store.list() : await withMovedSessions(app, ui, () => app.store.list(app.workspace));
  return sessions.filter(({ status }) => !active || status === "busy");
}

/** Age, status, tokens, and with `all` the workspace. */
export function factsOf({ updatedAt, status, tokens, workspace }: SessionSummary, { all }: Scope): string[] {
  const counted = tokens === undefined ? "" : `${formatTokens(tokens)} tokens`;
  return [formatAge(Date.parse(updatedAt)), status, counted, ...(all ? [workspace] : [])];
}
