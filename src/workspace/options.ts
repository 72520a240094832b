export type Environment = Record<string, string | undefined>;

export interface SandboxOptions {
  /** Folders besides the root that commands may write to. */
  writable?: string[];
  /** A path at which the root is also visible, hiding what is really there. */
  alias?: string;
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
