import { dirname, join } from "node:path";
import type { Snapshot } from "../core/snapshot.ts";
import { type Allowance, copyFiles } from "./capture/copies.ts";
import { inspect, records, uncommittedFiles } from "./capture/inspect.ts";
import { holdsHome } from "./capture/skip.ts";
import { runGit } from "./git.ts";
import { type Environment, MIB } from "./options.ts";
import { isSensitive } from "./paths.ts";
import { findRepository } from "./repository.ts";

/** Taken at every prompt, so it is far less than a capture may copy. */
const AT_A_PROMPT: Allowance = { files: 2000, bytes: 16 * MIB, reason: "past the limit" };
/** Beyond this many, untracked files are not even looked at. */
const MOST_CANDIDATES = 20_000;
const MOST_NAMED = 100;

/** Undefined outside a repository, and in a home folder. */
export async function takeSnapshot(root: string, env: Environment): Promise<Snapshot | undefined> {
  const inspector = holdsHome(root, env) ? undefined : inspect(root, env);
  if (!inspector) return undefined;
  const entries = await uncommittedFiles(inspector, "all");
  const considered = entries.length > MOST_CANDIDATES ? entries.filter(({ kind }) => kind !== "untracked") : entries;
  const paths = new Set(considered.map(({ path }) => path));
  const copies = copyFiles(root, paths, AT_A_PROMPT);
  const files: Snapshot["files"] = new Map();
  const omitted: string[] = [];
  for (const path of paths) {
    const content = copies.get(path)?.content ?? null;
    if (typeof content === "string" || isSensitive(path)) omitted.push(path);
    else files.set(path, content);
  }
  const complete = considered === entries && omitted.length <= MOST_NAMED;
  return { files, omitted: omitted.slice(0, MOST_NAMED), complete };
}

/** Whether this file would be among the snapshot's if it had differed. Nested repositories are not looked into. */
export function covers({ complete, omitted }: Snapshot, root: string, path: string): boolean {
  return (
    complete && !omitted.includes(path) && findRepository(dirname(join(root, path)))?.top === findRepository(root)?.top
  );
}

/** Each file of a commit as `mode type id`. Undefined if the commit is not to be had. */
export async function committedFiles(
  root: string,
  env: Environment,
  commit: string | undefined,
): Promise<Map<string, string> | undefined> {
  if (!commit) return new Map();
  const listing = await runGit(["ls-tree", "-r", "-z", "--end-of-options", commit], { cwd: root, env }).catch(
    () => undefined,
  );
  return (
    listing &&
    new Map(
      records(listing.stdout).map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(0, line.indexOf("\t"))]),
    )
  );
}
