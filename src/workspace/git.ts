import { CoppiceError } from "../core/errors.ts";
import { type Environment, MIB } from "./options.ts";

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
  timeoutMs?: number;
  /** Shell code that is given the arguments and starts git itself. A shell starts a process far more cheaply than Node. */
  script?: string;
  /** Exit codes that are answers rather than failures. Default: only 0. */
  accept?: number[] | "any";
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

const NOT_FOUND = 127;
/** Below the longest string that Node can hold. */
const MOST_OUTPUT = 500 * MIB;

/** Runs the `git` program on the repository at `cwd`, also inside a hook. Git does not refresh the index on the side. */
export async function runGit(args: string[], options: GitOptions): Promise<GitResult> {
  const { spawn } = process.getBuiltinModule("node:child_process");
  const { cwd, signal, input, script, timeoutMs, accept = [0] } = options;
  const env = { ...withoutGitRedirects(options.env), GIT_OPTIONAL_LOCKS: "0", ...options.set };
  const [program, first] = script ? ["/bin/sh", ["-c", script, "git"]] : ["git", []];
  const child = spawn(program, [...first, ...args], {
    cwd,
    env,
    signal,
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
  });
  // A git that stops reading says why through its exit code.
  child.stdin?.on("error", () => {}).end(input);
  const timer = timeoutMs === undefined ? undefined : setTimeout(() => child.kill(), timeoutMs);
  let size = 0;
  const [out = [], err = []] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    stream?.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MOST_OUTPUT) child.kill();
      else chunks.push(chunk);
    });
    return chunks;
  });
  const cause = await new Promise<Error | undefined>((resolve) => {
    child.on("error", resolve).on("close", () => resolve(undefined));
    // What a killed git has started may keep the pipes open.
    child.on("exit", () => child.killed && resolve(undefined));
  });
  clearTimeout(timer);
  const { exitCode } = child;
  const stderr = Buffer.concat(err).toString().trim();
  if (cause || child.killed) for (const stream of child.stdio) stream?.destroy();
  if (size > MOST_OUTPUT) throw new CoppiceError("limit", "git's answer is over 500 MiB");
  if (signal?.aborted && (cause || child.killed)) {
    throw signal.reason?.name === "TimeoutError" ? tooSlow() : new CoppiceError("cancelled", "git was interrupted");
  }
  if (child.killed) throw tooSlow();
  if (cause || (script && exitCode === NOT_FOUND)) {
    const hint = "Install git and put it on PATH, and check that the folder exists.";
    throw new CoppiceError("git", "The git program could not be started", { hint, cause });
  }
  if (exitCode === null || !(accept === "any" || accept.includes(exitCode)))
    throw new CoppiceError("git", `git failed: ${stderr || `it ended with ${exitCode ?? child.signalCode}`}`);
  return { exitCode, stdout: Buffer.concat(out), stderr };
}

function tooSlow(): CoppiceError {
  return new CoppiceError("git", "git did not answer in time");
}
