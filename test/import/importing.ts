import { join } from "node:path";
import { type ImportOptions, importSources } from "../../src/import/importer.ts";
import type { Message, Session, Store } from "../../src/store/index.ts";
import { scratch } from "../support/scratch.ts";
import { memoryStore } from "../support/stores.ts";

export async function importPaths(store: Store, paths: string[], options: Partial<ImportOptions> = {}) {
  const sources = paths.map((path) => ({ path }));
  const report = await importSources(store, sources, {
    place: (named) => ({ workspace: named ?? "/here" }),
    ...options,
  });
  const sessions = report.sessions.map(({ id }) => store.open(id));
  return { store, report, sessions, session: sessions[0]! };
}

/** Imports one file, under a name that says nothing of its format. */
export function importText(content: string | Uint8Array, store = memoryStore()) {
  return importPaths(store, [join(scratch({ input: content }), "input")]);
}

function describe(message: Message) {
  const label =
    message.kind === "event"
      ? message.event
      : message.kind === "tool"
        ? `${message.tool} ${message.failure ?? "result"}`
        : message.kind;
  const calls = message.kind === "assistant" ? (message.toolCalls ?? []).map(({ name }) => `${name}()`) : [];
  const files = (message.attachments ?? []).map(({ mime }) => `<${mime}>`);
  return [`${label}:`, message.text, ...calls, ...files].filter(Boolean).join(" ");
}

/** A branch, a line a message, without the root. */
export const outline = (session: Session, commit = session.head) =>
  session.history
    .conversation(commit)
    .slice(1)
    .map(({ message }) => describe(message));

export const context = (session: Session) =>
  session.history.context(session.head).map(({ message }) => describe(message));

/** The last message of each branch but the active one. */
export const otherEnds = (session: Session) =>
  session
    .tips()
    .slice(1)
    .map((tip) => outline(session, tip).at(-1));

export const messagesOf = (session: Session): any[] =>
  session.history.graph(session.tips()).map(({ message }) => message);

export function totals(session: Session) {
  const sum = (figure: (message: any) => number | undefined) =>
    messagesOf(session).reduce((total, message) => total + (figure(message) ?? 0), 0);
  return {
    input: sum((message) => message.usage?.input),
    output: sum((message) => message.usage?.output),
    cached: sum((message) => message.usage?.cached),
    cost: sum((message) => message.cost),
  };
}
