// What another agent may see of the history: this workspace's sessions, in pieces that fit a context.
import { CoppiceError } from "../../core/errors.ts";
import { search } from "../../store/search/index.ts";
import type { SearchHit } from "../../store/search/query.ts";
import type { SessionSummary } from "../../store/store.ts";
import type { App } from "../app.ts";
import { type MessageJson, messageJson } from "../chat/json.ts";

const PAGE_CHARS = 40_000;

export function listForAgent({ store, workspace }: App, limit: number): SessionSummary[] {
  return store.list(workspace).slice(0, limit);
}

export async function searchForAgent({ store, workspace }: App, text: string, limit: number): Promise<SearchHit[]> {
  return (await search(store, { text, workspace, limit })).hits;
}

export function readForAgent(
  { store, workspace }: App,
  page: { session: string; commit?: string; offset: number; limit: number },
): { messages: MessageJson[]; earlier?: string; nextOffset?: number } {
  // Looked for among this workspace's only, so that not even an error names another's.
  const [match, ...others] = store.catalogue
    .entries({ workspace })
    .filter(({ id, name }) => id.startsWith(page.session) || name === page.session);
  if (!match || others.length > 0) {
    const hint = "Give a whole id from list_sessions or search.";
    throw new CoppiceError("not-found", `No single session of this workspace is ${JSON.stringify(page.session)}`, {
      hint,
    });
  }
  const session = store.open(match.id);
  const messages: MessageJson[] = [];
  let room = PAGE_CHARS;
  for (const entry of session.history.walk(session.resolve(page.commit ?? "HEAD"))) {
    const message = messageJson(entry);
    if (messages.length === 0) {
      const end = page.offset + PAGE_CHARS;
      const isCut = message.text.length > end;
      message.text = message.text.slice(page.offset, end);
      if (isCut) return { messages: [message], earlier: entry.parents[0], nextOffset: end };
    }
    room -= JSON.stringify(message).length;
    if (messages.length === page.limit || (room < 0 && messages.length > 0)) return { messages, earlier: entry.commit };
    messages.unshift(message);
  }
  return { messages };
}
