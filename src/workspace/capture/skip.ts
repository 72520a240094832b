import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { describeError } from "../../core/errors.ts";
import type { FileChange } from "../../core/files.ts";
import { oneLine } from "../../core/text.ts";
import { runGit } from "../git.ts";
import { type Environment, MAX_STORED_BYTES, MIB } from "../options.ts";
import { isSensitive, parentsOf, within } from "../paths.ts";
import { findRepository } from "../repository.ts";

export const TOO_LARGE = "over 10 MiB";
export const OVER_LIMIT = "past the limit of 20000 files or 128 MiB at a time";
export const MAX_BYTES: number = 128 * MIB;
export const ALLOWANCE = { files: 20_000, bytes: MAX_BYTES, reason: OVER_LIMIT };

/** True for the home folder and those above it. */
export function holdsHome(root: string, env: Environment): boolean {
  const home = env.HOME ?? homedir();
  return existsSync(home) && within(root, realpathSync(home)) !== undefined;
}

/** Stands in for .gitignore where there is no repository. */
export function isGeneratedFolder(path: string): boolean {
  return /(^|\/)(node_modules|\.venv|venv|__pycache__|\.cache|\.hg|\.svn|\.jj)$/.test(path);
}

export function unstorable(path: string, size: number): string | undefined {
  if (isSensitive(path)) return "sensitive";
  return size > MAX_STORED_BYTES ? TOO_LARGE : undefined;
}

export function captureFailure(error: unknown): string {
  return `capture failed (${oneLine(describeError(error), 200)})`;
}

async function isIgnored(root: string, env: Environment, path: string): Promise<boolean> {
  const file = join(root, path);
  let cwd = dirname(file);
  while (!existsSync(cwd)) cwd = dirname(cwd);
  if (!findRepository(cwd)) return parentsOf(path).some(isGeneratedFolder);
  const check = async (...flags: string[]): Promise<boolean> => {
    const args = ["-c", "core.fsmonitor=", "check-ignore", "-q", ...flags, "--", `./${relative(cwd, file)}`];
    return (await runGit(args, { cwd, env, accept: [0, 1] })).exitCode === 0;
  };
  // The index grows with the project, so it is read only to see whether a file that matches a pattern is tracked.
  return (await check("--no-index")) && check();
}

/** Why a change to one file may not be stored, if it may not. */
export async function reasonToSkip(
  root: string,
  env: Environment,
  { path, before, after }: FileChange,
): Promise<string | undefined> {
  const size = Math.max(before?.data.length ?? 0, after?.data.length ?? 0);
  return (
    unstorable(path, size) ??
    isIgnored(root, env, path).then((ignored) => (ignored ? "ignored" : undefined), captureFailure)
  );
}
