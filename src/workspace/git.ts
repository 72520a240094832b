import { CoppiceError, hasCode } from "../core/errors.ts";
import type { Environment } from "./options.ts";

/** What git sets for hooks and aliases, and what changes the meaning of paths. Credentials and transport stay. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|INDEX_VERSION|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|PREFIX|INTERNAL_SUPER_PREFIX|GRAFT_FILE|SHALLOW_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|CONFIG|CONFIG_PARAMETERS|ATTR_SOURCE|\w+_PATHSPECS)$/;

export function withoutGitRedirects(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name)));
}

export interface GitOptions {
  cwd: string;
  env: Environment;
  /** Variables set on purpose, after `env` was scrubbed. */
  set?: Environment;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  /** Exit codes that are answers rather than failures. Default: only 0. */
  accept?: number[] | "any";
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/** Runs the `git` program on the repository at `cwd`, also inside a hook. Git does not refresh the index on the side. */
export async function runGit(args: string[], options: GitOptions): Promise<GitResult> {
  const { execFile } = await import("node:child_process");
  const { cwd, signal, accept = [0] } = options;
  const env = { ...withoutGitRedirects(options.env), GIT_OPTIONAL_LOCKS: "0", ...options.set };
  return new Promise((resolve, reject) => {
    const child = execFile(
      "git",
      args,
      { cwd, env, signal, encoding: "buffer", maxBuffer: 2 ** 29 },
      (error, out, err) => {
        const exitCode = error ? error.code : 0;
        const stderr = err.toString().trim();
        if (typeof exitCode === "number" && (accept === "any" || accept.includes(exitCode))) {
          resolve({ exitCode, stdout: out, stderr });
        } else if (signal?.aborted) {
          reject(
            signal.reason?.name === "TimeoutError"
              ? new CoppiceError("git", "git did not answer in time")
              : new CoppiceError("cancelled", "git was interrupted"),
          );
        } else if (hasCode(error, "ENOENT")) {
          const hint = "Install git and put it on PATH, and check that the folder exists.";
          reject(new CoppiceError("git", "The git program could not be started", { hint, cause: error }));
        } else {
          reject(
            new CoppiceError("git", `git failed: ${stderr || `it ended with ${exitCode ?? error?.signal}`}`, {
              cause: error,
            }),
          );
        }
      },
    );
    // A git that stops reading says why through its exit code.
    child.stdin?.on("error", () => {}).end(options.input);
  });
}
