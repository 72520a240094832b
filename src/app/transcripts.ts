import { join } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { exportMarkdown } from "../export/markdown.ts";
import type { CatalogueEntry } from "../store/catalogue.ts";
import type { Disk } from "../store/disk.ts";
import { sha1 } from "../store/git/object.ts";
import { Pace } from "../store/pace.ts";
import { Problems } from "../store/problems.ts";
import { progressOf, type Reader, warnOfProblems } from "./reading.ts";

/** A file's last line says which home wrote it and from what, so no other file is ever replaced or removed. */
const MARK = /<!-- coppice transcript (\w{8}) (\w{12}) -->\s*$/;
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

  const report: TranscriptReport = { folder: target, written: [], removed: [], unchanged: 0, inTheWay: [] };
  const entries = store.catalogue.entries();
  const problems = new Problems();
  const pace = new Pace(signal);
  for (const [done, entry] of entries.entries()) {
    const { id, problem } = entry;
    const written = stampOn(id);
    if (!written && entry.updatedAt < since) continue;
    if (problem) problems.add(id, problem.message);
    else if (written === stampOf(entry)) report.unchanged++;
    else if (!written && present.has(id)) report.inTheWay.push(fileOf(id));
    else {
      const parts = problems.attempt(id, () => Array.from(exportMarkdown(store.open(id)), (part) => Buffer.from(part)));
      const mark = Buffer.from(`\n<!-- coppice transcript ${owner} ${stampOf(entry)} -->\n`);
      if (parts) disk.replace(fileOf(id), Buffer.concat([...parts, mark]));
      if (parts) report.written.push(id);
      progressOf(ui, "Writing")(done + 1, entries.length);
    }
    if (pace.due) await pace.pause();
  }
  const living = new Set(entries.map(({ id }) => id));
  report.removed = [...present].filter((id) => !living.has(id) && stampOn(id));
  for (const id of report.removed) disk.remove(fileOf(id));
  warnOfProblems(ui, problems.list());
  return report;
}

/** Of all that a transcript shows. */
function stampOf({ head, branch, name }: CatalogueEntry): string {
  return sha1(`${head} ${branch} ${name}`).slice(0, 12);
}

function readStamp(disk: Disk, path: string, owner: string): string | undefined {
  const stats = disk.stat(path);
  if (!stats || stats.isDirectory()) return undefined;
  const ending = disk.readRange(path, Math.max(0, stats.size - MARK_BYTES), MARK_BYTES);
  const [, writer, stamp] = MARK.exec(ending.toString()) ?? [];
  return writer === owner ? stamp : undefined;
}
