import type { FileContent } from "./files.ts";

/** How a workspace differs from its git commit. */
export interface Snapshot {
  /** Null for a deleted file. */
  files: Map<string, FileContent | null>;
  /** Files that differ too, but are sensitive or past a limit. */
  omitted: string[];
  /** Whether `files` and `omitted` together name all that differs. */
  complete: boolean;
}
