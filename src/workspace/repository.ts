import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { runGit } from "./git.ts";
import type { Environment } from "./options.ts";

export interface Repository {
  top: string;
  gitDir: string;
  /** Differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

function firstLine(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8").split(/\r?\n/, 1)[0];
  } catch {
    return undefined;
  }
}

/** The repository whose top level is exactly this folder. */
export function repositoryAt(top: string): Repository | undefined {
  const marker = join(top, ".git");
  if (!existsSync(marker)) return undefined;
  const target = statSync(marker).isFile() ? resolve(top, firstLine(marker)?.replace(/^gitdir: /, "") ?? "") : marker;
  if (!existsSync(join(target, "HEAD"))) return undefined;
  const gitDir = realpathSync(target);
  return { top, gitDir, commonDir: resolve(gitDir, firstLine(join(gitDir, "commondir")) ?? "") };
}

/** The repository that holds this folder, found without starting git. */
export function findRepository(folder: string): Repository | undefined {
  return repositoryAt(folder) ?? (dirname(folder) === folder ? undefined : findRepository(dirname(folder)));
}

/** The path from the top level down to `folder`, with a slash at its end unless it is empty. */
export function prefixOf(repository: Repository, folder: string): string {
  return folder === repository.top ? "" : `${relative(repository.top, folder).replaceAll(sep, "/")}/`;
}

/** Undefined when git is missing or has no answer. */
async function ask(cwd: string, env: Environment, ...args: string[]): Promise<string | undefined> {
  const result = await runGit(args, { cwd, env }).catch(() => undefined);
  return result?.stdout.toString().trim() || undefined;
}

const OBJECT_ID = /^[0-9a-f]{40,64}$/;

/** Read from git's files where they are plain, since it is asked for each prompt. */
export async function gitPosition(root: string, env: Environment): Promise<{ commit?: string; branch?: string }> {
  const repository = findRepository(root);
  if (!repository) return {};
  const head = firstLine(join(repository.gitDir, "HEAD")) ?? "";
  if (OBJECT_ID.test(head)) return { commit: head };
  // With reftable storage, HEAD is a placeholder that names `.invalid`.
  const branch = head.match(/^ref: refs\/heads\/([^.].*)$/)?.[1] ?? (await ask(root, env, "branch", "--show-current"));
  const loose = branch && firstLine(join(repository.commonDir, "refs/heads", branch));
  const commit = loose && OBJECT_ID.test(loose) ? loose : await ask(root, env, "rev-parse", "-q", "--verify", "HEAD");
  return { ...(commit && { commit }), ...(branch && { branch }) };
}

/** The same in every clone. A shallow clone has none, as it does not know its root commit. */
export async function projectIdentity(root: string, env: Environment): Promise<string | undefined> {
  const repository = findRepository(root);
  if (!repository) return undefined;
  const first = await ask(
    root,
    env,
    "--no-replace-objects",
    "rev-list",
    "--first-parent",
    "--max-parents=0",
    "HEAD",
    "--",
  );
  const shallow = join(repository.commonDir, "shallow");
  if (!first || (existsSync(shallow) && readFileSync(shallow, "utf8").includes(first))) return undefined;
  const prefix = prefixOf(repository, root);
  return prefix ? `${first}:${prefix.slice(0, -1)}` : first;
}
