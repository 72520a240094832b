import { adoptMovedSessions } from "../../app/resume.ts";
import type { SessionSummary } from "../../store/store.ts";
import type { CommandContext } from "../command.ts";
import { formatAge, formatTokens } from "../quantities.ts";

export interface Scope {
  all: boolean;
  active?: boolean;
}

export async function listSessions({ app, ui }: CommandContext, { all, active }: Scope): Promise<SessionSummary[]> {
  if (!all) await adoptMovedSessions(app, ui);
  return app.store.list(all ? undefined : app.workspace).filter(({ status }) => !active || status === "busy");
}

/** Age, status, tokens, and with `all` the workspace. */
export function factsOf({ updatedAt, status, tokens, workspace }: SessionSummary, { all }: Scope): string[] {
  const counted = tokens === undefined ? "" : `${formatTokens(tokens)} tokens`;
  return [formatAge(Date.parse(updatedAt)), status, counted, ...(all ? [workspace] : [])];
}
