export type FileMode = "file" | "executable" | "symlink";

export interface FileContent {
  mode: FileMode;
  /** For a symlink, its target. */
  readonly data: Uint8Array;
}

/** Paths are relative to the workspace, with forward slashes. `null` is a file that does not exist. */
export interface FileState {
  path: string;
  content: FileContent | null;
}

export interface FileChange {
  path: string;
  before: FileContent | null;
  after: FileContent | null;
}

export function sameContent(a: FileContent | null, b: FileContent | null): boolean {
  return a && b ? a.mode === b.mode && Buffer.compare(a.data, b.data) === 0 : a === b;
}
