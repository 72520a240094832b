import { spawn } from "node:child_process";
import { once } from "node:events";
import { parse } from "node:path";
import { CoppiceError, hasCode } from "../../core/errors.ts";
import type { RunGit } from "../../remote/transport.ts";
import { withoutGitRedirects } from "../../workspace/git.ts";
import type { App } from "../app.ts";
import { cancelled } from "../interaction.ts";

const PROGRESS = /[A-Z][a-z]+ (?:objects|deltas): [^\r\n]*(?=\r)/g;
const WATCH_MS = 200;
/** For typing a password. */
const PROMPT_SECONDS = 120;

export interface RemoteGitOptions {
  signal: AbortSignal;
  progress(text: string): void;
  /** Whether the user would see a prompt of git or ssh on the terminal. If not, they get no terminal to ask on. */
  mayPrompt: boolean;
}

/** Runs git as the user has set it up, for transport. It stops on `signal`, and when a server stays silent. */
export function remoteGit(app: App, { signal, progress, mayPrompt }: RemoteGitOptions): RunGit {
  const env = { ...withoutGitRedirects(app.env), LC_ALL: "C", ...(!mayPrompt && { GIT_TERMINAL_PROMPT: "0" }) };
  const detached = !mayPrompt && process.platform !== "win32";
  return async (args, { input, silenceSeconds = Infinity, watch } = {}) => {
    if (signal.aborted) throw cancelled();
    // Not in the workspace, whose repository has settings of its own.
    const child = spawn("git", args, { cwd: parse(app.home).root, env, detached });
    const stdout: Buffer[] = [];
    let stderr = "";
    let heardAt = Date.now();
    let failure: unknown;
    child.stdin.on("error", () => {}).end(input);
    child.stdout.on("data", (chunk: Buffer) => {
      heardAt = Date.now();
      stdout.push(chunk);
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      heardAt = Date.now();
      stderr = (stderr + chunk).slice(-65_536);
      const line = chunk.match(PROGRESS)?.at(-1);
      if (line) progress(line.trim());
    });
    const stop = (): void => {
      clearInterval(timer);
      // With its own group, ssh and git's helpers end too. Otherwise they do when their pipes close.
      if (detached && child.pid && child.exitCode === null) process.kill(-child.pid);
      else child.kill();
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    };
    const seconds = mayPrompt ? Math.max(silenceSeconds, PROMPT_SECONDS) : silenceSeconds;
    const timer = setInterval(() => {
      try {
        watch?.();
        if (Date.now() - heardAt < seconds * 1000) return;
        stderr = `no answer in ${seconds} seconds`;
      } catch (error) {
        failure = error;
      }
      stop();
    }, WATCH_MS);
    signal.addEventListener("abort", stop);
    try {
      const [exitCode] = await once(child, "close");
      if (signal.aborted) throw cancelled();
      if (failure) throw failure;
      return { ok: exitCode === 0, stdout: Buffer.concat(stdout).toString(), stderr };
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
      throw new CoppiceError("git", "Sharing needs the git program", { hint: "Install git and put it on PATH." });
    } finally {
      clearInterval(timer);
      signal.removeEventListener("abort", stop);
    }
  };
}
