import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { cp, lstat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import type { FileContent } from "../core/files.ts";
import { records } from "./capture/inspect.ts";
import { ALLOWANCE, holdsHome, isGeneratedFolder } from "./capture/skip.ts";
import { readFileState } from "./files.ts";
import { type GitOptions, runGit } from "./git.ts";
import type { Environment } from "./options.ts";
import { isSensitive, namesGitFolder } from "./paths.ts";
import { findRepository, prefixOf, type Repository, repositoryAt } from "./repository.ts";

const COMMIT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const MOST_COPIED_BYTES = 2 ** 30;
/** What decides how files are checked out and who commits. Remotes, hooks and programs are left behind. */
const INHERITED = String.raw`^(user\.(name|email)|core\.(autocrlf|eol))$`;

/**
 * A repository with refs, index and config of its own, which reads the objects of the user's and never writes there.
 * Paths are relative to the workspace, which may lie below the top level.
 */
export class Checkout {
  readonly top: string;
  /** What stands for the workspace. */
  readonly root: string;
  /** The symlinks through which it and its submodules reach the user's objects. A sandbox must keep them readable. */
  readonly links: string[] = [];
  readonly #scratch: string;
  readonly #workspace: string;
  readonly #source: Repository;
  readonly #prefix: string;
  readonly #env: Environment;
  readonly #signal: AbortSignal | undefined;

  private constructor(
    source: Repository,
    workspace: string,
    top: string,
    scratch: string,
    env: Environment,
    signal?: AbortSignal,
  ) {
    this.#scratch = scratch;
    this.top = top;
    this.#workspace = workspace;
    this.#source = source;
    this.#prefix = prefixOf(source, workspace);
    this.root = join(top, this.#prefix.slice(0, -1));
    this.#env = env;
    this.#signal = signal;
  }

  /** It has no files yet. Undefined when the workspace is in no repository, or in one that ignores it. */
  static async of(
    workspace: string,
    top: string,
    env: Environment,
    signal?: AbortSignal,
    scratch: string = dirname(top),
  ): Promise<Checkout | undefined> {
    const source = findRepository(workspace);
    if (!source) return undefined;
    const checkout = new Checkout(source, workspace, top, scratch, env, signal);
    if (checkout.#prefix && (await checkout.#askSource("check-ignore", "."))) return undefined;
    const format = await checkout.#askSource("rev-parse", "--show-object-format");
    mkdirSync(top, { recursive: true });
    await checkout.#git(["init", "-q", "--template=", `--object-format=${format}`]);
    const link = join(mkdtempSync(join(scratch, "borrowed-")), "objects");
    symlinkSync(join(source.commonDir, "objects"), link);
    checkout.links.push(link);
    writeFileSync(join(top, ".git/objects/info/alternates"), `${link}\n`);
    for (const name of ["shallow", "info/exclude", "info/attributes"]) {
      const file = join(source.commonDir, name);
      if (existsSync(file)) await cp(file, join(top, ".git", name), { dereference: true });
    }
    for (const setting of (await checkout.#askSource("config", "-z", "--get-regexp", INHERITED)).split("\0")) {
      if (setting.includes("\n")) await checkout.#git(["config", "--", ...setting.split("\n", 2)]);
    }
    return checkout;
  }

  async has(commit: string): Promise<boolean> {
    if (!COMMIT_ID.test(commit)) return false;
    return (await this.#git(["rev-parse", "-q", "--verify", `${commit}^{commit}`], { accept: "any" })).length > 0;
  }

  /** The newest commit of the user's current branch that is older than `time`, or else its tip. */
  async commitBefore(time: number): Promise<string | undefined> {
    const head = await this.#askSource("rev-parse", "-q", "--verify", "HEAD");
    const before = `--min-age=${Math.floor(time / 1000)}`;
    return head ? (await this.#askSource("rev-list", "-1", "--first-parent", before, head, "--")) || head : undefined;
  }

  /** The files that differ between two commits; `undefined` stands for no commit yet. */
  async changedBetween(from: string | undefined, to: string | undefined): Promise<string[]> {
    if (from === to) return [];
    const empty = (await this.#git(["hash-object", "-t", "tree", "--stdin"])).toString().trim();
    const names = records(await this.#git(["diff-tree", "-r", "-z", "--name-only", from ?? empty, to ?? empty, "--"]));
    return names.filter((name) => name.startsWith(this.#prefix)).map((name) => name.slice(this.#prefix.length));
  }

  /** These files as git would check them out. Those that the commit lacks are null. */
  async filesAt(commit: string | undefined, paths: string[]): Promise<Map<string, FileContent | null>> {
    if (!commit || paths.length === 0) return new Map(paths.map((path) => [path, null]));
    const folder = mkdtempSync(join(this.#scratch, "files-"));
    const set = { GIT_INDEX_FILE: join(folder, "index") };
    await this.#git(["read-tree", commit], { set });
    const input = paths.map((path) => `${this.#prefix}${path}\0`).join("");
    await this.#git(["checkout-index", "-q", `--prefix=${folder}/tree/`, "-z", "--stdin"], {
      set,
      input,
      accept: [0, 1],
    });
    const files = new Map(paths.map((path) => [path, readFileState(join(folder, "tree"), this.#prefix + path)]));
    rmSync(folder, { recursive: true });
    return files;
  }

  /** Checks out `commit` on `branch`, with copies of the user's other refs, and the submodules that the user has. */
  async populate(commit: string | undefined, branch: string | undefined): Promise<void> {
    const format = "--format=%(objectname) %(refname)";
    const refs = await this.#askSource("for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes");
    // Written as one file: a repository may have many thousands.
    writeFileSync(join(this.top, ".git/packed-refs"), refs && `${refs}\n`);
    const ref = `refs/heads/${branch}`;
    const isNamed = branch && (await this.#succeeds(["check-ref-format", ref]));
    if (!commit) {
      if (isNamed && (await this.#succeeds(["update-ref", "-d", ref]))) await this.#git(["symbolic-ref", "HEAD", ref]);
    } else {
      if (isNamed && (await this.#succeeds(["update-ref", ref, commit])))
        await this.#git(["symbolic-ref", "HEAD", ref]);
      else await this.#git(["update-ref", "--no-deref", "HEAD", commit]);
      await this.#git(["reset", "-q", "--hard", "--no-recurse-submodules"]);
      await this.#populateSubmodules();
    }
    mkdirSync(this.root, { recursive: true });
    if (realpathSync(this.root) !== this.root) {
      throw new CoppiceError("conflict", `${this.#prefix} was a symlink at that commit`, {
        hint: "Replay from the top.",
      });
    }
  }

  /** The top level of the user's repository. */
  get original(): string {
    return this.#source.top;
  }

  async #populateSubmodules(): Promise<void> {
    for (const entry of records(await this.#git(["ls-files", "-z", "--stage"]))) {
      const [, commit, path = ""] = /^160000 (\w+) \d\t(.*)$/s.exec(entry) ?? [];
      const folder = join(this.#source.top, path);
      if (!commit || !repositoryAt(folder)) continue;
      const inner = await Checkout.of(folder, join(this.top, path), this.#env, this.#signal, this.#scratch);
      if (await inner?.has(commit)) await inner?.populate(commit, undefined);
      this.links.push(...(inner?.links ?? []));
    }
  }

  async #askSource(...args: string[]): Promise<string> {
    const options = { cwd: this.#workspace, env: this.#env, signal: this.#signal, accept: [0, 1] };
    return (await runGit(args, options)).stdout.toString().trim();
  }

  #succeeds(args: string[]): Promise<boolean> {
    return this.#git(args).then(
      () => true,
      () => false,
    );
  }

  /** Runs unconfined, so it must not be used once a replayed command has had the chance to alter the repository. */
  async #git(args: string[], more: Pick<GitOptions, "input" | "set" | "accept"> = {}): Promise<Buffer> {
    const flags = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="];
    const set = { GIT_LFS_SKIP_SMUDGE: "1", GIT_DEFAULT_REF_FORMAT: "files", ...more.set };
    return (await runGit([...flags, ...args], { cwd: this.top, env: this.#env, signal: this.#signal, ...more, set }))
      .stdout;
  }
}

/** Copies a workspace that is no repository, without sensitive files, generated folders and the folder `except`. Returns the generated folders. */
export async function copyWorkspace(
  workspace: string,
  to: string,
  env: Environment,
  except: string,
  signal: AbortSignal,
): Promise<string[]> {
  const tooLarge = new CoppiceError(
    "limit",
    `${workspace} is a home folder or has over ${ALLOWANCE.files} files or 1 GiB, too much to copy`,
    {
      hint: "Run the replay from the project's own folder, or make that a git repository.",
    },
  );
  if (holdsHome(workspace, env)) throw tooLarge;
  let [files, bytes] = [0, 0];
  const generated: string[] = [];
  const filter = async (source: string): Promise<boolean> => {
    const path = relative(workspace, source);
    if (isGeneratedFolder(path)) generated.push(path);
    if (signal.aborted || source === except || isSensitive(path) || isGeneratedFolder(path) || namesGitFolder(path))
      return false;
    const stats = await lstat(source);
    bytes += stats.size;
    if (!stats.isDirectory() && (++files > ALLOWANCE.files || bytes > MOST_COPIED_BYTES)) throw tooLarge;
    return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
  };
  await cp(workspace, to, { recursive: true, verbatimSymlinks: true, filter });
  return generated;
}
