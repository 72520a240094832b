import { CoppiceError } from "../core/errors.ts";
import { copyFiles } from "./capture/copies.ts";
import { inspect, uncommittedFiles } from "./capture/inspect.ts";
import { ALLOWANCE, holdsHome } from "./capture/skip.ts";
import { quotePath, unifiedDiff } from "./diff.ts";
import type { Environment } from "./options.ts";

/** Staged, unstaged and untracked changes as one diff, with paths relative to the workspace. */
export async function workspaceDiff(root: string, env: Environment): Promise<string> {
  const inspector = inspect(root, env);
  if (!inspector) {
    throw new CoppiceError("git", "The workspace is not a git repository", {
      hint: "Run `git init`, or use `diff --agent` for this session's changes.",
    });
  }
  const ask = async (...args: string[]): Promise<string> =>
    (await inspector.compare(args, { accept: [0, 1] })).toString();
  const base =
    (await ask("rev-parse", "-q", "--verify", "HEAD")) || (await ask("hash-object", "-t", "tree", "--stdin"));
  // `git diff` would refresh the user's index.
  const [tracked, entries] = await Promise.all([
    ask("diff-index", "--patch", "--relative", "--ignore-submodules=dirty", base.trim(), "--"),
    uncommittedFiles(inspector, holdsHome(root, env) ? "no" : "all"),
  ]);
  const untracked = entries.flatMap(({ kind, path }) => (kind === "untracked" ? path : []));
  const copies = copyFiles(root, untracked, ALLOWANCE);
  const added = untracked.map((path) => {
    const after = copies.get(path)?.content ?? null;
    return typeof after === "string"
      ? `Untracked file ${quotePath(path)} is not shown: ${after}\n`
      : unifiedDiff({ path, before: null, after });
  });
  return tracked + added.join("");
}
