import { CoppiceError } from "../../core/errors.ts";
import { type GitOptions, runGit } from "../git.ts";
import type { Environment } from "../options.ts";
import { findRepository, prefixOf, type Repository } from "../repository.ts";

/** Git is to look at the files themselves, and to start no program that a repository's config names. */
const SETTINGS = [
  "core.fsmonitor=",
  "core.hooksPath=/dev/null",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.safecrlf=false",
  "core.quotePath=false",
  "protocol.allow=never",
];

/** A git that hangs must not hold up a command for ever. */
const PATIENCE_MS = 60_000;

/** Asks git about one folder of a repository, without writing to that repository. */
export interface Inspector {
  folder: string;
  repository: Repository;
  env: Environment;
  config: Map<string, string>;
  hasFilters: boolean;
  git(args: string[], more?: Pick<GitOptions, "input" | "set" | "accept">): Promise<Buffer>;
}

/** Undefined when the folder is in no repository. */
export async function inspect(folder: string, env: Environment): Promise<Inspector | undefined> {
  const repository = findRepository(folder);
  if (!repository) return undefined;
  const { stdout } = await runGit(["config", "-z", "--list"], {
    cwd: folder,
    env,
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const config = new Map(records(stdout).map((entry) => entry.split("\n", 2) as [string, string]));
  const filters = new Set([...config.keys()].flatMap((key) => key.match(/^filter\..*\./s) ?? []));
  const unfiltered = [...filters].flatMap((filter) =>
    ["clean=", "process=", "required=false"].map((off) => filter + off),
  );
  if ([...filters].some((filter) => filter.includes("="))) {
    throw new CoppiceError("git", 'A git filter has "=" in its name and cannot be turned off', { hint: "Rename it." });
  }
  const flags = [
    "--literal-pathspecs",
    "--no-replace-objects",
    `--work-tree=${repository.top}`,
    ...[...SETTINGS, ...unfiltered].flatMap((setting) => ["-c", setting]),
  ];
  const git: Inspector["git"] = async (args, more) =>
    (await runGit([...flags, ...args], { cwd: folder, env, signal: AbortSignal.timeout(PATIENCE_MS), ...more })).stdout;
  return { folder, repository, env, config, hasFilters: filters.size > 0, git };
}

export function records(output: Buffer): string[] {
  return output.toString().split("\0").slice(0, -1);
}

export interface IndexEntry {
  mode: string;
  id: string;
}

export interface StatusEntry {
  /** Relative to the inspected folder. A folder ends in a slash, and the inspected folder itself is empty. */
  path: string;
  kind: "staged" | "modified" | "unmerged" | "untracked" | "ignored";
  indexed?: IndexEntry;
}

const STATUS = /^(?:1 .(.) \S+ \d+ (\d+) \d+ \w+ (\w+)|(u)(?: \S+){9}|([?!])) (.*)$/s;

/** Submodules are left out. `before` goes in front of the subcommand. */
export async function status(
  inspector: Inspector,
  flags: string[],
  set?: Environment,
  before: string[] = [],
): Promise<StatusEntry[]> {
  const prefix = prefixOf(inspector.repository, inspector.folder);
  const format = ["--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all"];
  const output = await inspector.git([...before, "status", ...format, ...flags, ...(prefix ? ["--", "."] : [])], {
    set,
  });
  return records(output).flatMap((record): StatusEntry[] => {
    const [, change, mode = "", id = "", unmerged, mark, name] = record.match(STATUS) ?? [];
    if (name === undefined) return [];
    const path = name.slice(prefix.length);
    if (mark) return [{ path, kind: mark === "?" ? "untracked" : "ignored" }];
    if (unmerged) return [{ path, kind: "unmerged" }];
    return [{ path, kind: change === "." ? "staged" : "modified", indexed: { mode, id } }];
  });
}
