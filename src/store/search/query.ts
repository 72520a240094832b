import type { Kind } from "../../core/message.ts";

export const DEFAULT_LIMIT = 50;
export const LONGEST_QUERY = 10_000;

export interface SearchQuery {
  /** Found anywhere in a message, in any letter case and with any white space between its words. */
  text: string;
  /** Reads `text` as a JavaScript regular expression. */
  regex?: boolean;
  /** Every workspace when absent. */
  workspace?: string;
  /** Only the session with this whole id. */
  session?: string;
  kinds?: Kind[];
  /** Part of the name of the model that wrote the message. */
  model?: string;
  /** Milliseconds since the epoch; `since` is included and `until` is not. */
  since?: number;
  until?: number;
  /** The most hits to return: 50 by default, and `Infinity` for all. */
  limit?: number;
  /** Gives only the newest hit of each session, and a shared commit for each session that has it. */
  perSession?: boolean;
}

export interface SearchOptions {
  /** Makes the call reject with `cancelled`. */
  signal?: AbortSignal;
  /** Called while sessions are being indexed. */
  onProgress?(done: number, total: number): void;
}

export interface SearchHit {
  session: string;
  commit: string;
  /** One printable line around the first match. */
  snippet: string;
  /** The parts of `snippet` that matched. */
  highlights: string[];
  kind: Kind;
  model?: string;
  /** ISO 8601. */
  time: string;
  /** The session's. */
  name: string;
  workspace: string;
}

export interface SearchResult {
  /** Newest first. */
  hits: SearchHit[];
  /** There are more hits than `limit`. */
  more: boolean;
  /** No message has the text as a phrase, so these are the messages that have all its words. */
  scattered: boolean;
  /** How many sessions were searched. */
  sessions: number;
  /** Sessions that could not be searched in full. */
  problems: { session: string; message: string }[];
}
