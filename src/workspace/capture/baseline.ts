import { copyFileSync, existsSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileContent, FileMode } from "../../core/files.ts";
import { MAX_STORED_BYTES } from "../options.ts";
import { lstat, parentsOf } from "../paths.ts";
import { prefixOf } from "../repository.ts";
import { temporaryFolder } from "../temporary.ts";
import { signatureOf } from "./copies.ts";
import { type IndexEntry, type Inspector, records } from "./inspect.ts";
import { MAX_BYTES, OVER_LIMIT, TOO_LARGE } from "./skip.ts";

/** The most files of one repository that are watched because git converts them, or because it is a small nested one. */
const MAX_WATCHED = 2000;

/**
 * A private copy of a repository's index. A file that git finds clean against it needs no copy of its own: its
 * content is a blob, and stays so whatever a command does to HEAD or to the real index.
 */
export interface Baseline {
  inspector: Inspector;
  index: string;
  /** False when the repository had no index. */
  copied: boolean;
  tracked: Promise<Tracked>;
}

interface Tracked {
  /** Files that git does not check, or whose bytes are not those of their blob. */
  watched: string[];
  /** Whether `watched` is all of them, so that nothing is lost with the repository. */
  complete: boolean;
  submodules: string[];
}

type Config = Map<string, string>;

const inIndex = (index: string): { set: { GIT_INDEX_FILE: string } } => ({ set: { GIT_INDEX_FILE: index } });

/** The size that each file had on disk when git last found it clean. All files, when `paths` is empty. */
async function sizesOnDisk(
  inspector: Inspector,
  index: string,
  paths: string[],
): Promise<Map<string, { id: string; size: number }>> {
  const listing = await inspector.git(["ls-files", "-z", "--stage", "--debug", "--", ...paths], inIndex(index));
  const entries = listing.toString().matchAll(/^1[02]\d+ (\w+) 0\t([^\0]*)\0[^\0]*?size: (\d+)/gm);
  return new Map(Array.from(entries, ([, id = "", path = "", size]) => [path, { id, size: Number(size) }]));
}

/** Absent for a blob that is missing. */
async function blobSizes(inspector: Inspector, ids: string[]): Promise<Map<string, number>> {
  const output = await inspector.git(["cat-file", "--buffer", "--batch-check"], {
    input: ids.map((id) => `${id}\n`).join(""),
  });
  return new Map(
    Array.from(output.toString().matchAll(/^(\w+) blob (\d+)$/gm), ([, id = "", size]) => [id, Number(size)]),
  );
}

function mayConvert({ repository, folder, env }: Inspector, config: Config, listing: string): boolean {
  const attributeFiles = [
    ...["", ...parentsOf(prefixOf(repository, folder))].map((parent) => join(repository.top, parent, ".gitattributes")),
    join(repository.commonDir, "info/attributes"),
    join(env.XDG_CONFIG_HOME ?? `${env.HOME}/.config`, "git/attributes"),
  ];
  const autocrlf = config.has("core.autocrlf") && config.get("core.autocrlf") !== "false";
  return (
    autocrlf ||
    config.has("core.attributesfile") ||
    listing.includes(".gitattributes\0") ||
    attributeFiles.some(existsSync)
  );
}

/** Files that line-end conversion or a filter makes differ from their blob. */
async function convertedFiles(inspector: Inspector, config: Config, index: string): Promise<string[]> {
  const files = [...(await sizesOnDisk(inspector, index, []))];
  const input = files.map(([path]) => `${path}\0`).join("");
  const [sizes, attributes] = await Promise.all([
    blobSizes(
      inspector,
      files.map(([, { id }]) => id),
    ),
    [...config.keys()].some((key) => key.startsWith("filter."))
      ? inspector.git(["check-attr", "-z", "--stdin", "filter"], { input, ...inIndex(index) }).then(records)
      : [],
  ]);
  const filtered = attributes.filter(
    (_, at) => at % 3 === 0 && !/^(unspecified|unset)$/.test(attributes[at + 2] ?? ""),
  );
  const resized = files.filter(([, { id, size }]) => sizes.get(id) !== size).map(([path]) => path);
  return [...new Set([...filtered, ...resized])];
}

async function listTracked(inspector: Inspector, config: Config, index: string, nested: boolean): Promise<Tracked> {
  const listing = `\0${await inspector.git(["ls-files", "-z", "-v", "--stage"], inIndex(index))}`;
  const paths = (pattern: RegExp): string[] => Array.from(listing.matchAll(pattern), ([, path = ""]) => path);
  const submodules = paths(/\0. 160000 [^\t]*\t([^\0]*)/g);
  const all = nested ? paths(/\t([^\0]*)/g) : undefined;
  if (all && all.length <= MAX_WATCHED) return { watched: all, complete: true, submodules };
  const unchecked = paths(/\0[a-zS] [^\t]*\t([^\0]*)/g);
  const converted = mayConvert(inspector, config, listing) ? await convertedFiles(inspector, config, index) : [];
  return { watched: [...unchecked, ...converted.slice(0, MAX_WATCHED)], complete: false, submodules };
}

/** For a repository that a command made: against no index, every file in it is listed. */
export function emptyBaseline(inspector: Inspector): Baseline {
  const tracked = Promise.resolve({ watched: [], complete: true, submodules: [] });
  return { inspector, index: join(temporaryFolder(), "index"), copied: false, tracked };
}

interface Kept {
  /** Of the real index when it was copied. */
  stamp: string;
  baseline: Baseline;
  /** What was last listed, and under which config. */
  listed?: { settings: string; tracked: Promise<Tracked> };
}

/** By folder, newest first. Older ones may still serve commands that are running. */
const recent = new Map<string, Kept[]>();

function copyOfIndex(inspector: Inspector, nested: boolean): Kept {
  const real = join(inspector.repository.gitDir, "index");
  const stats = lstat(real);
  const stamp = JSON.stringify([stats && signatureOf(stats), nested]);
  const known = recent.get(inspector.folder) ?? [];
  if (known[0]?.stamp === stamp && existsSync(known[0].baseline.index)) return known[0];
  const baseline = emptyBaseline(inspector);
  if (stats) {
    copyFileSync(real, baseline.index);
    // Git compares the content of files as new as the index, so the copy must not look newer than the original.
    const written = Math.floor(stats.mtimeMs / 1000);
    utimesSync(baseline.index, written, written);
    baseline.copied = true;
  }
  const kept = { stamp, baseline };
  recent.set(inspector.folder, [kept, ...known.slice(0, 2)]);
  for (const old of known.slice(2)) rmSync(dirname(old.baseline.index), { recursive: true, force: true });
  return kept;
}

/** The index is copied anew only when the real one has changed. It is ready at once, and `tracked` comes meanwhile. */
export function currentBaseline(inspector: Inspector, nested: boolean): Baseline {
  const kept = copyOfIndex(inspector, nested);
  const { baseline } = kept;
  if (!baseline.copied) return baseline;
  const list = async (): Promise<Tracked> => {
    const entries = records(await inspector.git(["config", "-z", "--list"]));
    const config: Config = new Map(entries.map((entry) => entry.split("\n", 2) as [string, string]));
    const settings = entries.join("\0");
    if (kept.listed?.settings !== settings)
      kept.listed = { settings, tracked: listTracked(inspector, config, baseline.index, nested) };
    return kept.listed.tracked;
  };
  const tracked = list();
  tracked.catch(() => recent.delete(inspector.folder));
  return { ...baseline, tracked };
}

const MODES: Record<string, FileMode> = { "100755": "executable", "120000": "symlink" };

/** A string is the reason why a blob was not read. */
async function readBlobs(inspector: Inspector, all: string[]): Promise<Map<string, Buffer | string>> {
  const blobs = new Map<string, Buffer | string>();
  const ids: string[] = [];
  let room = MAX_BYTES;
  for (const [id, size] of await blobSizes(inspector, all)) {
    if (size > MAX_STORED_BYTES) blobs.set(id, TOO_LARGE);
    else if (size > room) blobs.set(id, OVER_LIMIT);
    else {
      room -= size;
      ids.push(id);
    }
  }
  const output = await inspector.git(["cat-file", "--buffer", "--batch"], {
    input: ids.map((id) => `${id}\n`).join(""),
  });
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [id = "", , size] = output.toString("latin1", at, start - 1).split(" ");
    if (size) blobs.set(id, output.subarray(start, start + Number(size)));
    at = size ? start + Number(size) + 1 : start;
  }
  return blobs;
}

/** What files held while they were clean, or the reason why that is not known. Checked against the size on disk. */
export async function cleanContents(
  { inspector, index }: Baseline,
  files: Map<string, IndexEntry>,
): Promise<Map<string, FileContent | string>> {
  const [onDisk, blobs] = await Promise.all([
    sizesOnDisk(inspector, index, files.size <= 20 ? [...files.keys()] : []),
    readBlobs(
      inspector,
      [...files.values()].map(({ id }) => id),
    ),
  ]);
  const contentOf = (path: string, { id, mode }: IndexEntry): FileContent | string => {
    const size = onDisk.get(path)?.size;
    if (size && size > MAX_STORED_BYTES) return TOO_LARGE;
    let data = blobs.get(id) ?? "git no longer has its earlier content";
    if (typeof data === "string") return data;
    if (data.length !== size) data = Buffer.from(data.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
    return data.length === size
      ? { mode: MODES[mode] ?? "file", data }
      : "git holds its earlier content only in converted form";
  };
  return new Map([...files].map(([path, entry]) => [path, contentOf(path, entry)]));
}
