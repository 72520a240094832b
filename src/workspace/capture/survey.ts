import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { CoppiceError, hasCode } from "../../core/errors.ts";
import type { Environment } from "../options.ts";
import { lstat, namesGitFolder, parentsOf, within } from "../paths.ts";
import { findRepository, repositoryAt } from "../repository.ts";
import { isOwnTemporary } from "../temporary.ts";
import { type Baseline, currentBaseline, emptyBaseline } from "./baseline.ts";
import { type IndexEntry, inspect, status } from "./inspect.ts";
import { captureFailure, holdsHome, isGeneratedFolder } from "./skip.ts";

/** How many files and folders are listed where no repository does it. */
const MAX_WALKED = 20_000;
const MAX_REPOSITORIES = 100;

/** Whether the set has this path or a folder above it. Folders end in a slash, and the root is empty. */
export function covers(set: { has(path: string): boolean }, path: string): boolean {
  return set.has("") || set.has(path) || parentsOf(path).some((parent) => set.has(`${parent}/`));
}

/** The names in a workspace at one moment, apart from the files that git finds clean. */
export class Survey {
  /** Paths that git cannot vouch for. Some may not exist. */
  readonly files = new Set<string>();
  /** For tracked files that differ from the baseline. */
  readonly indexed = new Map<string, IndexEntry & { folder: string }>();
  readonly ignored = new Set<string>();
  /** Folders that were not looked into, each with the note that says so. */
  readonly gaps = new Map<string, string>();
  readonly baselines = new Map<string, Baseline>();
  private readonly root: string;
  private readonly env: Environment;
  private readonly earlier: Survey | undefined;
  private readonly isHome: boolean;
  private readonly queue = new Set([""]);
  private walked = 0;

  private constructor(root: string, env: Environment, earlier: Survey | undefined) {
    this.root = root;
    this.env = env;
    this.earlier = earlier;
    this.isHome = holdsHome(root, env);
  }

  /** With `earlier`, against the same baselines, so that the two can be compared. */
  static async of(root: string, env: Environment, earlier?: Survey): Promise<Survey> {
    const survey = new Survey(root, env, earlier);
    for (const folder of survey.queue) {
      try {
        await survey.visit(folder);
      } catch (error) {
        survey.gaps.set(folder, `${folder || "."}: ${captureFailure(error)}`);
      }
    }
    return survey;
  }

  private async visit(folder: string): Promise<void> {
    const absolute = resolve(this.root, folder);
    const sessions = this.env.COPPICE_HOME;
    if (folder && (isOwnTemporary(absolute) || (sessions && within(sessions, absolute) !== undefined))) return;
    const repository = folder ? repositoryAt(absolute) : findRepository(absolute);
    if (!repository || this.isHome) this.walk(folder);
    else if (this.baselines.size < MAX_REPOSITORIES) await this.askGit(folder, absolute);
    else this.gaps.set(folder, `.: only ${MAX_REPOSITORIES} repositories are watched`);
  }

  private walk(folder: string): void {
    if (this.walked >= MAX_WALKED) {
      this.gaps.set(folder, `.: without git, only the ${MAX_WALKED} topmost files and folders are watched`);
      return;
    }
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(join(this.root, folder), { withFileTypes: true });
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
    }
    this.walked += entries.length;
    if (entries.length > MAX_WALKED) {
      this.walk(folder);
      return;
    }
    for (const entry of entries) {
      const path = folder + entry.name;
      if (namesGitFolder(entry.name)) continue;
      if (!entry.isDirectory()) this.files.add(path);
      // Programs keep their own state there, Coppice among them.
      else if (this.isHome && /^(\.|(Library|AppData)$)/.test(entry.name)) continue;
      else if (isGeneratedFolder(path)) this.ignored.add(`${path}/`);
      else this.queue.add(`${path}/`);
    }
  }

  private async askGit(folder: string, absolute: string): Promise<void> {
    const inspector = inspect(absolute, this.env);
    if (!inspector) throw new CoppiceError("git", "The repository has gone");
    const { earlier } = this;
    const baseline = earlier
      ? (earlier.baselines.get(folder) ?? emptyBaseline(inspector))
      : currentBaseline(inspector, folder !== "");
    if (baseline.inspector.repository.top !== inspector.repository.top) {
      throw new CoppiceError("git", "The folder now belongs to another repository");
    }
    // Before the command, git may refresh the private index, which spares later runs from comparing content.
    const set = { GIT_INDEX_FILE: baseline.index, GIT_OPTIONAL_LOCKS: !earlier && baseline.copied ? "1" : "0" };
    const flags = ["--untracked-files=all", "--ignored=matching"];
    const [entries, tracked] = await Promise.all([
      status(inspector, flags, set, ["-c", "core.fileMode=true"]),
      baseline.tracked,
    ]);
    if (baseline.copied && !existsSync(baseline.index)) throw new CoppiceError("io", "The private index was removed");
    this.baselines.set(folder, { ...baseline, inspector });

    for (const path of tracked.watched) this.files.add(folder + path);
    for (const entry of entries) {
      const path = folder + entry.path;
      if (entry.kind === "staged") continue;
      if (entry.kind === "ignored") this.ignored.add(path);
      else if (path.endsWith("/")) this.queue.add(path);
      else this.files.add(path);
      if (entry.indexed) this.indexed.set(path, { ...entry.indexed, folder });
    }
    // Git says nothing of what is inside a submodule, or a repository that took a tracked file's place.
    const replaced = entries.filter((entry) => entry.indexed && repositoryAt(join(absolute, entry.path)));
    for (const inner of [...tracked.submodules, ...replaced.map((entry) => entry.path)]) {
      const path = folder + inner;
      this.files.add(path);
      if ([...parentsOf(path), path].every((step) => lstat(join(this.root, step))?.isDirectory()))
        this.queue.add(`${path}/`);
    }
  }
}
