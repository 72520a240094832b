import { type Context, createContext } from "preact";
import type { Desk } from "./desk.ts";
import type { Source } from "./source.ts";

export interface ShownSession {
  id: string;
  source: Source;
  /** Absent in an exported page. */
  desk?: Desk;
  unfolded: Set<string>;
}

/** The session that messages are drawn for. Nothing that uses it is drawn outside one. */
export const Shown: Context<ShownSession> = createContext({} as ShownSession);
