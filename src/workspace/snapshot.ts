import type { FileContent } from "../core/files.ts";
import { type Allowance, copyFiles } from "./capture/copies.ts";
import { inspect, status } from "./capture/inspect.ts";
import { holdsHome } from "./capture/skip.ts";
import { type Environment, MIB } from "./options.ts";
import { isSensitive } from "./paths.ts";

/** Taken at every prompt, so it is far less than a capture may copy. */
const AT_A_PROMPT: Allowance = { files: 2000, bytes: 16 * MIB, reason: "past the limit" };
/** Beyond this many, untracked files are not even looked at. */
const MOST_CANDIDATES = 20_000;
const MOST_NAMED = 100;

/** How a workspace differs from its git commit. */
export interface Snapshot {
  files: Map<string, FileContent | null>;
  /** Files that differ too, but are sensitive or past a limit. */
  omitted: string[];
  /** Whether `files` and `omitted` together name all that differs. */
  complete: boolean;
}

/** Undefined outside a repository, and in a home folder. */
export async function takeSnapshot(root: string, env: Environment): Promise<Snapshot | undefined> {
  const inspector = holdsHome(root, env) ? undefined : await inspect(root, env);
  if (!inspector) return undefined;
  const entries = await status(inspector, ["--untracked-files=all"]);
  const considered = entries.length > MOST_CANDIDATES ? entries.filter(({ kind }) => kind !== "untracked") : entries;
  const paths = new Set(considered.map(({ path }) => path).filter((path) => !/\/$|\ufffd/.test(path)));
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
