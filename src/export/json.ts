import type { FileMode } from "../core/files.ts";
import type { Entry, Message } from "../core/message.ts";
import { printableJson } from "../store/format/escape.ts";
import type { Session } from "../store/session.ts";

export const EXPORT_FORMAT = "coppice-session";
export const EXPORT_VERSION = 1;

export interface ExportedEntry {
  commit: string;
  parents: string[];
  /** Every field of the message. An attachment's `data` is base64. */
  message: Omit<Message, "attachments"> & { attachments?: { name: string; mime: string; data: string }[] };
  /** How `files/` differs from the first parent's. `data` is base64, and `null` is a deletion. */
  files?: { path: string; content: { mode: FileMode; data: string } | null }[];
}

/** A whole session. Writing its entries again, in order, gives the same commit ids, unless stock git wrote some. */
export interface ExportedSession {
  format: typeof EXPORT_FORMAT;
  version: typeof EXPORT_VERSION;
  id: string;
  name: string;
  /** The active one. */
  branch: string;
  /** Commit ids by name. */
  branches: Record<string, string>;
  tags: Record<string, string>;
  /** Parents come before their children. */
  entries: ExportedEntry[];
}

/** The text of an `ExportedSession`, one entry a line, in pieces so that no string has to hold it all. */
export function* exportJson(session: Session): Generator<string> {
  // The head may be detached, or its branch may have gone on since.
  const branches = new Map([[session.branch, session.head], ...session.branches()]);
  const tags = session.tags();
  const header: Omit<ExportedSession, "entries"> = {
    format: EXPORT_FORMAT,
    version: EXPORT_VERSION,
    id: session.id,
    name: session.name(),
    branch: session.branch,
    branches: Object.fromEntries(branches),
    tags: Object.fromEntries(tags),
  };
  yield `${printableJson(header).slice(0, -1)},"entries":[`;
  for (const [at, entry] of session.history.graph([...branches.values(), ...tags.values()]).entries()) {
    yield `${at > 0 ? "," : ""}\n${printableJson(exportEntry(session, entry))}`;
  }
  yield "\n]}\n";
}

function exportEntry({ history }: Session, { commit, parents, message }: Entry): ExportedEntry {
  const attachments = message.attachments?.map(({ name, mime, data }) => ({ name, mime, data: base64(data) }));
  const files = history.changes(parents[0], commit).map(({ path, after }) => ({
    path,
    content: after && { mode: after.mode, data: base64(after.data) },
  }));
  return { commit, parents, message: { ...message, attachments }, files: files.length > 0 ? files : undefined };
}

function base64(data: Uint8Array): string {
  return Buffer.from(data).toString("base64");
}
