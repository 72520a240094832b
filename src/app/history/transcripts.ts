import { join } from "node:path";
import { crc32 } from "node:zlib";
import { CoppiceError } from "../../core/errors.ts";
import type { CatalogueEntry } from "../../store/catalogue.ts";
import { bestEffort, type Disk } from "../../store/disk.ts";
import { sha1 } from "../../store/git/object.ts";
import { Pace } from "../../store/pace.ts";
import { Problems } from "../../store/problems.ts";
import { progressOf, type Reader, warnOfProblems } from "./reading.ts";

/** A file's last line says which home wrote it and from what, so no other file is ever replaced or removed. */
const MARK = /<!-- coppice transcript (\w{8}) (\w{12,20}) -->\s*$/;
const MARK_BYTES = 64;

export interface TranscriptReport {
  folder: string;
  /** Session ids. */
  written: string[];
  removed: string[];
  unchanged: number;
  /** Files that have a transcript's name but are someone else's. */
  inTheWay: string[];
}

/** Writes the transcripts of sessions used since then, keeps older ones current, and removes those of deleted ones. */
export async function updateTranscripts(
  { app: { store, disk, home }, ui, signal }: Reader,
  { folder, since }: { folder?: string; since: number },
): Promise<TranscriptReport> {
  const target = folder ?? join(home, "transcripts");
  if (disk.stat(target)?.isDirectory() === false) {
    throw new CoppiceError("usage", `${target} is a file`, { hint: "Name a folder." });
  }
  disk.makeFolder(target);
  disk.sweep(target);
  // The default folder moves with its home.
  const owner = sha1(target === join(home, "transcripts") ? "" : home).slice(0, 8);
  const fileOf = (id: string): string => join(target, `${id}.md`);
  const present = new Set(disk.list(target).flatMap((name) => (name.endsWith(".md") ? name.slice(0, -3) : [])));
  const stampOn = (id: string): string | undefined =>
    present.has(id) ? readStamp(disk, fileOf(id), owner) : undefined;
  // What the last run left spares opening each file. A file is replaced or removed only on its own last line.
  const memory = `${store.cacheFolder}/transcripts/${sha1(target)}.json`;
  const remembered = recall(disk, memory);
  const current: string[] = [];

  const report: TranscriptReport = { folder: target, written: [], removed: [], unchanged: 0, inTheWay: [] };
  const entries = store.catalogue.entries();
  const problems = new Problems();
  const pace = new Pace(signal);
  for (const [done, entry] of entries.entries()) {
    const { id, problem } = entry;
    const stamp = stampOf(entry);
    const written = present.has(id) && remembered.has(`${id} ${stamp}`) ? stamp : stampOn(id);
    if (!written && entry.updatedAt < since) continue;
    if (problem) problems.add(id, problem.message);
    else if (written === stamp) {
      report.unchanged++;
      current.push(`${id} ${stamp}`);
    } else if (!written && present.has(id)) report.inTheWay.push(fileOf(id));
    else {
      // So that a run that is cut short leaves nothing untrue.
      if (report.written.length === 0) bestEffort(() => disk.remove(memory));
      const { exportMarkdown } = await import("../../export/markdown.ts");
      const parts = problems.attempt(id, () => Array.from(exportMarkdown(store.open(id)), (part) => Buffer.from(part)));
      if (parts) {
        const mark = Buffer.from(`\n<!-- coppice transcript ${owner} ${stamp} -->\n`);
        disk.replace(fileOf(id), Buffer.concat([...parts, mark]));
        report.written.push(id);
        current.push(`${id} ${stamp}`);
      }
      progressOf(ui, "Writing")(done + 1, entries.length);
    }
    if (pace.due) await pace.pause();
  }
  const living = new Set(entries.map(({ id }) => id));
  report.removed = [...present].filter((id) => !living.has(id) && stampOn(id));
  for (const id of report.removed) disk.remove(fileOf(id));
  if (report.written.length > 0 || current.length !== remembered.size) {
    bestEffort(() => disk.replaceCache(memory, JSON.stringify(current)));
  }
  warnOfProblems(ui, problems.list());
  return report;
}

/** Of all that a transcript shows. */
function stampOf({ head, branch, name }: CatalogueEntry): string {
  return head.slice(0, 12) + crc32(`${branch} ${name}`).toString(16);
}

function recall(disk: Disk, path: string): Set<string> {
  try {
    return new Set(JSON.parse(String(disk.read(path))));
  } catch {
    return new Set();
  }
}

function readStamp(disk: Disk, path: string, owner: string): string | undefined {
  const stats = disk.stat(path);
  if (!stats || stats.isDirectory()) return undefined;
  const ending = disk.readRange(path, Math.max(0, stats.size - MARK_BYTES), MARK_BYTES);
  const [, writer, stamp] = MARK.exec(ending.toString()) ?? [];
  return writer === owner ? stamp : undefined;
}
