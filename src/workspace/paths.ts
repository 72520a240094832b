import { lstatSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { CoppiceError, hasCode } from "../core/errors.ts";
import type { Lent, WorkspaceOptions } from "./options.ts";
import { findRepository } from "./repository.ts";

const SENSITIVE = new RegExp(
  `(^|/)(${[
    String.raw`\.env([.\-_][^/]*|rc|~)?|[^/]+\.env|\.dev\.vars`,
    String.raw`id_(rsa|dsa|ecdsa|ed25519)[^/.]*|[^/]+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)`,
    String.raw`[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token)`,
    String.raw`\.?(credentials|secrets?)\.(json|ya?ml|toml)|\.secrets?`,
    String.raw`\.(ssh|aws|gnupg|kube)(/.*)?|\.docker/config\.json|\.git/config|gh/hosts\.yml|coppice/config\.json`,
  ].join("|")})$`,
  "is",
);
const TEMPLATE = /(^|\/)\.env[^/]*[.\-_](example|sample|template|dist)$/i;

/** Judged by name: a file that usually holds keys or passwords. */
export function isSensitive(path: string): boolean {
  return SENSITIVE.test(path) && !TEMPLATE.test(path);
}

/** Undefined when nothing is there. */
export function lstat(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return undefined;
    throw error;
  }
}

/** `path` relative to `folder` with forward slashes, or undefined when it is outside. */
export function within(folder: string, path: string): string | undefined {
  const inner = relative(folder, path).replaceAll(sep, "/");
  return inner === ".." || inner.startsWith("../") || isAbsolute(inner) ? undefined : inner;
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** Every spelling that some file system takes for `.git`. */
export function namesGitFolder(path: string): boolean {
  const visible = path.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  return /(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])/i.test(visible);
}

/** Also true for the workspace's git folder under another name, where `.git` only points to it. */
export function gitFolderTest(root: string): (path: string) => boolean {
  const repository = findRepository(root);
  const folders = repository ? [repository.gitDir, repository.commonDir] : [];
  // A worktree may lie inside the bare repository that it belongs to.
  const own = folders.filter((folder) => !within(folder, repository?.top ?? root));
  return (path) =>
    namesGitFolder(path) ||
    own.some((folder) => within(folder.toLowerCase(), join(root, path).toLowerCase()) !== undefined);
}

export interface Location {
  /** Absolute, with every symlink followed, dangling ones too. For a lent file, the lender's, which is only to be read. */
  real: string;
  /** Relative to the workspace when inside it, otherwise `real`. */
  path: string;
  inside: boolean;
  sensitive: boolean;
}

/** Where the bytes are that a confined command finds at `path`. */
function backingOf(path: string, lent: Lent[] = []): string {
  for (const { from, at } of lent) {
    const inner = within(at, path);
    if (inner !== undefined && (lstat(path)?.isDirectory() ?? true) && lstat(join(from, inner)))
      return join(from, inner);
  }
  return path;
}

export function locate(
  options: Pick<WorkspaceOptions, "root" | "env" | "sandbox" | "isGuarded">,
  given: string,
): Location {
  const { root, env, sandbox } = options;
  if (given.includes("\0")) throw new CoppiceError("usage", "A path cannot contain NUL", { hint: "Remove it." });
  let links = 0;
  const follow = (path: string): string => {
    if (path === sandbox?.alias || path === root) return root;
    if (dirname(path) === path) return path;
    const folder = follow(dirname(path));
    const here = join(folder, basename(path));
    const backing = backingOf(here, sandbox?.lent);
    const stats = lstat(backing);
    if (!stats || (backing !== here && !stats.isSymbolicLink())) return here;
    // The native call gives the letter case that is on disk.
    if (!stats.isSymbolicLink()) return here === sandbox?.alias ? root : realpathSync.native(here);
    if (++links > 40) throw new CoppiceError("io", `${given} is a loop of symlinks`, { hint: "Name a real file." });
    return follow(resolve(folder, readlinkSync(backing)));
  };
  const named = resolve(root, env.HOME && /^~(\/|$)/.test(given) ? env.HOME + given.slice(1) : given);
  const real = follow(named);
  const inner = within(root, real);
  const path = inner === undefined ? real : inner || ".";
  return {
    real: backingOf(real, sandbox?.lent),
    path,
    inside: inner !== undefined,
    sensitive: [path, within(root, named) ?? named].some((name) => isSensitive(name) || options.isGuarded?.(name)),
  };
}

export function locateWritable(options: WorkspaceOptions, given: string): Location {
  const location = locate(options, given);
  if (!location.inside) {
    throw new CoppiceError("denied", `${given} is outside the workspace`, { hint: "Write only to files inside it." });
  }
  if (gitFolderTest(options.root)(location.path)) {
    throw new CoppiceError("denied", `${given} is inside .git`, { hint: "Use git commands to change a repository." });
  }
  return { ...location, real: join(options.root, location.path) };
}
