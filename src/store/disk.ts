import { dirname } from "node:path";
import { hasCode } from "../core/errors.ts";
import type { FileStats, FileSystem } from "./filesystem.ts";
import { isRunning } from "./processes.ts";

/** A transfer waits for git, so unlike other temporaries it may be in use while this process does something else. */
const TEMPORARY = /^(?:tmp_coppice|(transfer))_(\d+)_/;
/** Sessions and keys are private even in a home folder that is not. */
export const PRIVATE_FILE = 0o600;
const NO_HARD_LINKS = ["EPERM", "EXDEV", "EMLINK", "ENOSYS", "ENOTSUP", "EOPNOTSUPP"];

/** Durable writes, and reads in which only a missing file counts as absent. */
export class Disk {
  readonly fs: FileSystem;

  constructor(fs: FileSystem) {
    this.fs = fs;
  }

  read(path: string): Buffer | undefined {
    return unlessMissing(() => this.fs.readFileSync(path) as Buffer);
  }

  /** Shorter than `length` at the end of the file. */
  readRange(path: string, position: number, length: number): Buffer {
    return this.#using(path, "r", (file) => {
      const buffer = Buffer.allocUnsafeSlow(length);
      return buffer.subarray(0, this.fs.readSync(file, buffer, 0, length, position));
    });
  }

  list(folder: string): string[] {
    return unlessMissing(() => this.fs.readdirSync(folder) as string[]) ?? [];
  }

  stat(path: string): FileStats | undefined {
    return unlessMissing(() => this.fs.statSync(path, { throwIfNoEntry: false }));
  }

  /** Makes the folder and its parents, private to the user. */
  makeFolder(folder: string, sync = true): void {
    try {
      this.inFolder(dirname(folder), () => this.fs.mkdirSync(folder, { mode: 0o700 }));
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
    if (sync) this.syncFolder(dirname(folder));
  }

  /** Runs `action`, making `folder` when it is missing. Git removes empty folders, so that may happen again. */
  inFolder<T>(folder: string, action: () => T, sync = true): T {
    for (let attempt = 0; ; attempt++) {
      try {
        return action();
      } catch (error) {
        if (!hasCode(error, "ENOENT") || attempt === 5) throw error;
        this.makeFolder(folder, sync);
      }
    }
  }

  syncFolder(folder: string): void {
    // Windows cannot open a folder, and journals renames itself. A folder that vanished was emptied by packing.
    if (process.platform !== "win32") unlessMissing(() => this.#using(folder, "r", (file) => this.fs.fsyncSync(file)));
  }

  /** Writes and syncs a new file. Its name is durable once its folder is synced. */
  create(path: string, data: Uint8Array | string, sync = true): void {
    this.inFolder(dirname(path), () =>
      this.#using(path, "wx", (file) => {
        this.fs.writeFileSync(file, data);
        if (sync) this.fs.fsyncSync(file);
      }),
    );
  }

  /** After a crash the file holds all of the old content or all of the new. */
  replace(path: string, data: Uint8Array | string, scratchFolder: string = dirname(path)): void {
    this.withTemporary(scratchFolder, (temporary) => {
      this.create(temporary, data);
      this.move(temporary, path);
    });
  }

  /** Atomic but not synced: for what can be rebuilt. */
  replaceCache(path: string, data: Uint8Array | string): void {
    this.withTemporary(dirname(path), (temporary) => {
      this.create(temporary, data, false);
      this.fs.renameSync(temporary, path);
    });
  }

  move(from: string, to: string): void {
    this.inFolder(dirname(to), () => this.fs.renameSync(from, to));
    this.syncFolder(dirname(to));
  }

  /** Shares an immutable file, or copies it where there are no hard links. */
  share(from: string, to: string): void {
    try {
      this.fs.linkSync(from, to);
    } catch (error) {
      if (!hasCode(error, ...NO_HARD_LINKS)) throw error;
      this.create(to, this.fs.readFileSync(from));
    }
  }

  remove(path: string): void {
    unlessMissing(() => this.fs.unlinkSync(path));
  }

  removeTree(path: string): void {
    this.fs.rmSync(path, { recursive: true, force: true });
  }

  removeIfEmpty(folder: string): void {
    try {
      this.fs.rmdirSync(folder);
    } catch (error) {
      if (!hasCode(error, "ENOENT", "ENOTEMPTY", "EEXIST")) throw error;
    }
  }

  /** Lends a name that `action` must rename or remove. What a failure leaves is removed here, or else by `sweep`. */
  withTemporary<T>(folder: string, action: (path: string) => T): T {
    const path = temporaryIn(folder);
    try {
      return action(path);
    } catch (error) {
      bestEffort(() => this.removeTree(path));
      throw error;
    }
  }

  /** The temporary files of processes that died. Writes are synchronous, so this process's own are over. */
  abandoned(folder: string): string[] {
    return this.list(folder).flatMap((name) => {
      const [, isTransfer, digits] = TEMPORARY.exec(name) ?? [];
      const pid = Number(digits);
      return pid && (pid === process.pid ? !isTransfer : !isRunning(pid)) ? `${folder}/${name}` : [];
    });
  }

  sweep(folder: string): void {
    for (const path of this.abandoned(folder)) {
      // An owner in another container only seems dead. It must find its folder gone, never half emptied.
      const taken = temporaryIn(folder);
      unlessMissing(() => this.fs.renameSync(path, taken));
      this.removeTree(taken);
    }
  }

  #using<T>(path: string, flags: string, action: (file: number) => T): T {
    const file = this.fs.openSync(path, flags, PRIVATE_FILE);
    try {
      return action(file);
    } finally {
      this.fs.closeSync(file);
    }
  }
}

/** A name that `sweep` clears once this process is done with it. */
export function temporaryIn(folder: string): string {
  return `${folder}/tmp_coppice_${process.pid}_${Math.random().toString(36).slice(2)}`;
}

function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EISDIR")) return undefined;
    throw error;
  }
}

/** For housekeeping, whose failure loses nothing and must not fail the work that prompted it. */
export function bestEffort(action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
  }
}
