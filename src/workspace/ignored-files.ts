import { constants, mkdirSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { inspect, status } from "./capture/inspect.ts";
import { holdsHome } from "./capture/skip.ts";
import { type Environment, type Lent, MIB } from "./options.ts";
import { isSensitive, lstat, namesGitFolder, parentsOf } from "./paths.ts";

const PACKAGES = /(^|\/)(node_modules|bower_components|\.venv|venv|vendor|vendor\/bundle|deps|Pods)$/;
/** Each is mounted twice for every command. */
const MOST_LENT = 200;
const MOST_COPIED = { files: 5000, bytes: 64 * MIB };

/** What git ignores below a folder now. A folder is named as a whole. */
export async function ignoredIn(folder: string, env: Environment): Promise<string[]> {
  const inspector = holdsHome(folder, env) ? undefined : inspect(folder, env);
  const entries = inspector ? await status(inspector, ["--untracked-files=all", "--ignored=matching"]) : [];
  return entries.flatMap(({ kind, path }) => (kind === "ignored" ? path.replace(/\/$/, "") : []));
}

export interface IgnoredFiles {
  /** The user's folder, and the paths in it that a checkout lacks. */
  from: string;
  paths: string[];
  /** The checkout. */
  to: string;
  /** What has changed since this time may be the original's work, which a replay must not find ready. */
  asOf: number;
  /** Where lent folders keep their state. Without it, none is lent. */
  scratch?: string;
}

/** Brings ignored files into a checkout: installed packages are lent as they are now, and the rest is copied. */
export async function bringIgnored({
  from,
  paths,
  to,
  asOf,
  scratch,
}: IgnoredFiles): Promise<{ lent: Lent[]; missing: string[] }> {
  const [lent, missing]: [Lent[], string[]] = [[], []];
  let room = MOST_COPIED;
  // A pattern such as `node_modules/*` makes git name the entries one by one.
  const whole = (path: string): string =>
    parentsOf(path).find((parent) => PACKAGES.test(parent) && isVacant(join(to, parent))) ?? path;
  for (const path of [...new Set(paths.map(whole))].sort((a, b) => a.split("/").length - b.split("/").length)) {
    const [source, at] = [join(from, path), join(to, path)];
    if (!isVacant(at)) continue;
    if (PACKAGES.test(path) && lstat(source)?.isDirectory()) {
      if (scratch && lent.length < MOST_LENT) {
        mkdirSync(at, { recursive: true });
        lent.push({ from: source, at, scratch: mkdtempSync(join(scratch, "overlay-")) });
      } else missing.push(path);
      continue;
    }
    try {
      const left = isSensitive(path) ? undefined : roomAfter(source, asOf, room);
      if (left) await copy(from, source, at);
      else missing.push(path);
      room = left ?? room;
    } catch {
      missing.push(path);
    }
  }
  return { lent, missing };
}

function isVacant(path: string): boolean {
  return isPlainFolder(dirname(path)) && !lstat(path);
}

/** Whether the folder is there, or can be made, with no symlink or file on the way. */
function isPlainFolder(folder: string): boolean {
  const stats = lstat(folder);
  return stats ? stats.isDirectory() && realpathSync(folder) === folder : isPlainFolder(dirname(folder));
}

/** Undefined if the file or folder does not fit, or has changed since `asOf`: half a build is worse than none. */
function roomAfter(start: string, asOf: number, { files, bytes }: typeof MOST_COPIED): typeof MOST_COPIED | undefined {
  const queue = [start];
  for (const path of queue) {
    const stats = lstat(path);
    bytes -= stats?.size ?? 0;
    if (!stats || stats.ctimeMs > asOf || queue.length > files || bytes < 0) return undefined;
    if (stats.isDirectory()) for (const name of readdirSync(path)) queue.push(join(path, name));
  }
  return { files: files - queue.length, bytes };
}

/** Times are kept, so that a build tool does not take old output for newer than the sources. */
function copy(top: string, source: string, at: string): Promise<void> {
  const filter = (file: string): boolean => {
    const path = file.slice(top.length + 1);
    return !isSensitive(path) && !namesGitFolder(path);
  };
  const mode = constants.COPYFILE_FICLONE;
  return cp(source, at, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode, filter });
}
