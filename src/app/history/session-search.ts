import { type SearchHit, search } from "../../store/search/index.ts";
import type { App } from "../app.ts";

/** The newest message with this text in each session of the workspace, or of all workspaces. */
export async function sessionsSaying({ store, workspace }: App, text: string, all: boolean): Promise<SearchHit[]> {
  const query = { text, workspace: all ? undefined : workspace, perSession: true, limit: Infinity };
  return (await search(store, query)).hits;
}
