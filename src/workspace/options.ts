export type Environment = Record<string, string | undefined>;

/** The folder `from` shows through the folder `at`. What is written goes to `at`, or fails where there are no overlays. */
export interface Lent {
  from: string;
  at: string;
  /** For the overlay's own use, on the file system of `at`. */
  scratch: string;
}

export interface SandboxOptions {
  /** Folders besides the root that commands may write to. */
  writable?: string[];
  /** A path at which the root is also visible, hiding what is really there. */
  alias?: string;
  /** The folder above the root that the alias's parents stand for, up to the top level of a repository. */
  top?: string;
  /** Symlinks, each alone in its folder, that lead to their targets, read-only, even where the sandbox hides those. */
  readable?: string[];
  /** On Linux only. */
  lent?: Lent[];
  /**
   * For a machine where `sandboxWorks()` is false, on which commands are otherwise refused. They then run with no
   * confinement, and `alias` is only replaced in their text: the caller must ask about each one.
   */
  unconfined?: boolean;
}

export interface WorkspaceOptions {
  /** A real path: no part of it is a symlink. */
  root: string;
  env: Environment;
  /** `variables` are absent from commands' environment, and `values` are masked in all output. */
  secrets: { variables: string[]; values: string[] };
  /** Paths that the user wants treated as sensitive when the model reads or searches. */
  isGuarded?(path: string): boolean;
  shellTimeoutSeconds?: number;
  sandbox?: SandboxOptions;
}

export interface CommandControl {
  signal: AbortSignal;
  onOutput(chunk: string): void;
  timeoutSeconds?: number;
}

export const MIB: number = 1024 * 1024;
/** The largest file, image or command output that is stored. */
export const MAX_STORED_BYTES: number = 10 * MIB;
