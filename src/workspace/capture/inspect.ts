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

/** Runs git with every configured filter turned off: one could run anything, and Git LFS's writes to `.git`. */
const UNFILTERED = `set -f; IFS='
'
for key in $(git config --name-only --get-regexp '^filter\\.'); do
  case $key in *=*) echo 'a filter has "=" in its name and cannot be turned off; rename it' >&2; exit 2;; esac
  set -- -c "\${key%.*}.clean=" -c "\${key%.*}.process=" -c "\${key%.*}.required=false" "$@"
done
exec git "$@"`;

type Ask = (args: string[], more?: Pick<GitOptions, "input" | "set" | "accept">) => Promise<Buffer>;

/** Asks git about one folder of a repository, without writing to that repository. */
export interface Inspector {
  folder: string;
  repository: Repository;
  env: Environment;
  /** For commands that read only the index, objects or config. */
  git: Ask;
  /** For commands that read the files themselves. */
  compare: Ask;
}

/** Undefined when the folder is in no repository. */
export function inspect(folder: string, env: Environment): Inspector | undefined {
  const repository = findRepository(folder);
  if (!repository) return undefined;
  const flags = [
    "--literal-pathspecs",
    "--no-replace-objects",
    `--work-tree=${repository.top}`,
    ...SETTINGS.flatMap((setting) => ["-c", setting]),
  ];
  const asking =
    (script?: string): Ask =>
    async (args, more) =>
      (await runGit([...flags, ...args], { cwd: folder, env, timeoutMs: PATIENCE_MS, script, ...more })).stdout;
  return { folder, repository, env, git: asking(), compare: asking(UNFILTERED) };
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
  const output = await inspector.compare([...before, "status", ...format, ...flags, ...(prefix ? ["--", "."] : [])], {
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

/** The files that differ from HEAD, without nested repositories and names that are not UTF-8. */
export async function uncommittedFiles(inspector: Inspector, untracked: "all" | "no"): Promise<StatusEntry[]> {
  return (await status(inspector, [`--untracked-files=${untracked}`])).filter(({ path }) => !/\/$|\ufffd/.test(path));
}
