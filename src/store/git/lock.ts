import { dirname } from "node:path";
import { CoppiceError, hasCode } from "../../core/errors.ts";
import { bestEffort, type Disk, PRIVATE_FILE } from "../disk.ts";
import type { FileStats } from "../filesystem.ts";

/** Git's locks name no owner and are held for a few milliseconds, so one this old was left by a dead process. */
const STALE_MS = 2000;
const GIVE_UP_MS = 30_000;

/** The new content, `null` to remove the file, or `undefined` to leave it as it is. */
export type Revision = string | null | undefined;

/**
 * Changes a file under git's `<file>.lock` protocol; `revise` runs while the lock is held.
 * Returns whether it changed. A holder whose lock was broken notices, and starts again.
 */
export function reviseLocked(disk: Disk, path: string, revise: () => Revision): boolean {
  const { fs } = disk;
  const lock = `${path}.lock`;
  const deadline = Date.now() + GIVE_UP_MS;
  while (Date.now() < deadline) {
    const file = tryLock(disk, lock);
    if (file === undefined) continue;
    const isOurs = (): boolean => disk.stat(lock)?.ino === fs.fstatSync(file).ino;
    let renamed = false;
    try {
      const content = revise();
      if (content === undefined) return false;
      if (content !== null) {
        fs.writeFileSync(file, content);
        fs.fsyncSync(file);
      }
      if (!isOurs()) continue;
      if (content === null) disk.remove(path);
      else fs.renameSync(lock, path);
      renamed = content !== null;
      disk.syncFolder(dirname(path));
      return true;
    } finally {
      if (!renamed) bestEffort(() => isOurs() && disk.remove(lock));
      fs.closeSync(file);
    }
  }
  throw new CoppiceError("conflict", `${lock} stays locked`, { hint: "Stop the program that is writing there." });
}

/** Waits a moment, or breaks a stale lock, when it fails. */
function tryLock(disk: Disk, lock: string): number | undefined {
  try {
    return disk.inFolder(dirname(lock), () => disk.fs.openSync(lock, "wx", PRIVATE_FILE));
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
  breakIfStale(disk, lock);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 4);
  return undefined;
}

/** Breaking is itself locked, so that a second breaker cannot remove the lock that the first one then takes. */
export function breakIfStale(disk: Disk, lock: string): void {
  if (!isStale(disk.stat(lock))) return;
  const guard = `${lock}.lock`;
  if (isStale(disk.stat(guard))) disk.remove(guard);
  try {
    disk.create(guard, "", false);
  } catch (error) {
    if (hasCode(error, "EEXIST")) return;
    throw error;
  }
  if (isStale(disk.stat(lock))) disk.remove(lock);
  disk.remove(guard);
}

export function isStale(stats: FileStats | undefined): boolean {
  return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) > STALE_MS;
}
