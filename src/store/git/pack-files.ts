// A pack is two files, which cannot come or go together. While only the `.pack` is in place, its index waits beside it
// under a temporary name, so whoever comes after a kill can finish. A pack with no index at all is damage.
import { basename } from "node:path";
import { hasCode } from "../../core/errors.ts";
import { type Disk, temporaryIn } from "../disk.ts";
import { sha1 } from "./object.ts";

type Direction = "coming" | "going";

/** Stock git adds all but the first two. */
export const PACK_FILES: readonly string[] = ["idx", "pack", "rev", "bitmap", "mtimes"];

/** Durable on return. The index goes last: it makes a pack visible, and `git gc` removes one that has no pack. */
export function addPack(disk: Disk, folder: string, name: string, pack: Buffer, index: Buffer): void {
  const waiting = waitingName(folder, "coming", name);
  disk.withTemporary(folder, (temporary) => {
    disk.create(temporary, pack);
    disk.create(waiting, index);
    disk.syncFolder(folder);
    disk.move(temporary, `${folder}/${name}.pack`);
  });
  disk.move(waiting, `${folder}/${name}.idx`);
}

export function removePacks(disk: Disk, folder: string, stems: string[]): void {
  if (stems.length === 0) return;
  disk.remove(`${folder}/multi-pack-index`);
  const waiting = stems.map((stem) => withdrawIndex(disk, folder, "going", basename(stem)));
  disk.syncFolder(folder);
  for (const stem of stems) removeAllButIndex(disk, stem);
  disk.syncFolder(folder);
  for (const path of waiting) disk.remove(path);
}

/** Finishes adding or removing each pack that a dead process left halfway. */
export function settlePacks(disk: Disk, folder: string): void {
  const names = disk.list(folder);
  for (const name of names.flatMap((file) => /^(pack-\w+)\.idx$/.exec(file)?.[1] ?? [])) {
    // Withdrawn rather than removed, in case its pack has come since the listing.
    if (!names.includes(`${name}.pack`)) withdrawIndex(disk, folder, "coming", name);
  }
  for (const path of disk.abandoned(folder)) {
    const [, direction, name] = /_(coming|going)_(pack-\w+)$/.exec(path) ?? [];
    const stem = `${folder}/${name}`;
    const index = name && disk.stat(`${stem}.pack`) && !disk.stat(`${stem}.idx`) && disk.read(path);
    if (index && direction === "going") {
      removeAllButIndex(disk, stem);
      disk.syncFolder(folder);
    } else if (index && hasOwnChecksum(index)) disk.move(path, `${stem}.idx`);
    disk.remove(path);
  }
}

/** A pack and an index each end with the hash of the rest. */
export function hasOwnChecksum(data: Buffer): boolean {
  return sha1(data.subarray(0, -20)) === data.subarray(-20).toString("hex");
}

export function isWaitingIndex(file: string, packName: string): boolean {
  return file.endsWith(`_${packName}`);
}

function removeAllButIndex(disk: Disk, stem: string): void {
  for (const extension of PACK_FILES.slice(1)) disk.remove(`${stem}.${extension}`);
}

function withdrawIndex(disk: Disk, folder: string, direction: Direction, name: string): string {
  const waiting = waitingName(folder, direction, name);
  try {
    disk.fs.renameSync(`${folder}/${name}.idx`, waiting);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
  }
  return waiting;
}

function waitingName(folder: string, direction: Direction, name: string): string {
  return `${temporaryIn(folder)}_${direction}_${name}`;
}
