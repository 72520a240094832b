import { CoppiceError } from "../core/errors.ts";
import type { FileState } from "../core/files.ts";
import { copyFiles } from "./capture/copies.ts";
import { type Inspector, inspect, status } from "./capture/inspect.ts";
import { ALLOWANCE, holdsHome } from "./capture/skip.ts";
import { quotePath, unifiedDiff } from "./diff.ts";
import type { Environment } from "./options.ts";
import { isSensitive } from "./paths.ts";

/** Without nested repositories, and in a home folder without untracked files. */
async function changedPaths(inspector: Inspector): Promise<{ all: Set<string>; untracked: string[] }> {
  const untracked = holdsHome(inspector.folder, inspector.env) ? "no" : "all";
  const entries = await status(inspector, [`--untracked-files=${untracked}`]);
  const files = entries.filter(({ path }) => !path.endsWith("/") && !path.includes("\ufffd"));
  return {
    all: new Set(files.map(({ path }) => path)),
    untracked: files.filter(({ kind }) => kind === "untracked").map(({ path }) => path),
  };
}

/** The files that differ from HEAD, except those that a capture would not store. None outside a repository. */
export async function uncommittedChanges(root: string, env: Environment): Promise<FileState[]> {
  const inspector = await inspect(root, env);
  if (!inspector) return [];
  const { all } = await changedPaths(inspector);
  const copies = copyFiles(root, all, ALLOWANCE);
  return [...all].sort().flatMap((path) => {
    const content = copies.get(path)?.content ?? null;
    return typeof content === "string" || isSensitive(path) ? [] : [{ path, content }];
  });
}

/** Staged, unstaged and untracked changes as one diff, with paths relative to the workspace. */
export async function workspaceDiff(root: string, env: Environment): Promise<string> {
  const inspector = await inspect(root, env);
  if (!inspector) {
    throw new CoppiceError("git", "The workspace is not a git repository", {
      hint: "Run `git init`, or use `diff --agent` for this session's changes.",
    });
  }
  const ask = async (...args: string[]): Promise<string> => (await inspector.git(args, { accept: [0, 1] })).toString();
  const base =
    (await ask("rev-parse", "-q", "--verify", "HEAD")) || (await ask("hash-object", "-t", "tree", "--stdin"));
  // `git diff` would refresh the user's index.
  const [tracked, { untracked }] = await Promise.all([
    ask("diff-index", "--patch", "--relative", "--ignore-submodules=dirty", base.trim(), "--"),
    changedPaths(inspector),
  ]);
  const copies = copyFiles(root, untracked, ALLOWANCE);
  const added = untracked.map((path) => {
    const after = copies.get(path)?.content ?? null;
    return typeof after === "string"
      ? `Untracked file ${quotePath(path)} is not shown: ${after}\n`
      : unifiedDiff({ path, before: null, after });
  });
  return tracked + added.join("");
}
