import type { FileState } from "../core/files.ts";
import type { Message } from "../core/message.ts";
import type { Conversation } from "./conversation.ts";
import type { Json } from "./json.ts";

/** A file that came with a session: a picture or an upload. */
export interface Asset {
  name: string;
  data: Uint8Array;
}

/** Bytes that may hold sessions: a file, or an entry of an archive. */
export interface Input {
  /** How to call it in a message. */
  name: string;
  /** Absent inside an archive, where there are no neighbours to look at. */
  path?: string;
  modified: number;
  /** From the start, each time it is called. */
  open(): AsyncIterable<Buffer>;
  /** The file of the same export whose name begins with this id. */
  asset(id: string): Promise<Asset | undefined>;
}

/** Records that were left out. */
export interface Skipped {
  unknown: number;
  damaged: number;
  /** Messages that lost a text or a file that was too large. */
  oversized: number;
}

export function noneSkipped(): Skipped {
  return { unknown: 0, damaged: 0, oversized: 0 };
}

/** A whole session from Coppice's own export. */
export interface ExportedSession {
  id: string;
  name: string;
  /** The active one. */
  branch: string;
  branches: Record<string, string>;
  tags: Record<string, string>;
  /** Parents come before their children. */
  entries: { commit: string; parents: string[]; message: Message; files?: FileState[] }[];
}

export type Found = Conversation | ExportedSession;

export interface Format {
  /** Given the first records of an input. */
  recognises(head: Json[]): boolean;
  read(records: AsyncIterable<Json>, input: Input, skipped: Skipped): AsyncIterable<Found>;
}
