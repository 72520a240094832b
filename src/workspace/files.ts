import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { CoppiceError, hasCode } from "../core/errors.ts";
import type { FileContent, FileMode } from "../core/files.ts";
import { lstat, namesGitFolder, parentsOf } from "./paths.ts";

/** Git's rule. */
export function isBinary(data: Uint8Array): boolean {
  return data.subarray(0, 8000).includes(0);
}

export function modeOf(stats: fs.Stats): FileMode {
  if (stats.isSymbolicLink()) return "symlink";
  return stats.mode & 0o100 ? "executable" : "file";
}

/** Looks at files as git does: a folder, a pipe, or anything beyond a symlink is no file. Valid for one moment. */
export function fileStatter(root: string): (path: string) => fs.Stats | undefined {
  const folders = new Map<string, boolean>([[".", true]]);
  const isFolder = (path: string): boolean => {
    const known = folders.get(path) ?? (isFolder(dirname(path)) && lstat(join(root, path))?.isDirectory() === true);
    folders.set(path, known);
    return known;
  };
  return (path) => {
    const stats = isFolder(dirname(path)) ? lstat(`${root}/${path}`) : undefined;
    return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
  };
}

export function readContent(file: string, stats: fs.Stats): FileContent {
  const mode = modeOf(stats);
  return { mode, data: mode === "symlink" ? fs.readlinkSync(file, "buffer") : fs.readFileSync(file) };
}

export function refusePath(path: string, reason: string): CoppiceError {
  return new CoppiceError("denied", `The path ${JSON.stringify(path)} ${reason}`, {
    hint: "Only files inside the workspace and outside .git can be restored.",
  });
}

/** Paths in a session may come from anyone. */
export function checkPath(path: string): void {
  const isPlain = (name: string): boolean => !/^\.{0,2}$|\0/.test(name) && Buffer.byteLength(name) <= 255;
  const names = path.split(process.platform === "win32" ? /[/\\]/ : "/");
  if (!names.every(isPlain) || !path.isWellFormed()) throw refusePath(path, "is not a plain relative path");
  if (namesGitFolder(path)) throw refusePath(path, "is inside .git");
}

/** Null for a folder and for anything beyond a symlink, as well as for a missing file. */
export function readFileState(root: string, path: string): FileContent | null {
  checkPath(path);
  const stats = fileStatter(root)(path);
  return stats ? readContent(join(root, path), stats) : null;
}

export function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  const descriptor = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeReplacement(file: string, content: FileContent, old: fs.Stats | undefined): void {
  const executable = content.mode === "executable";
  const descriptor = fs.openSync(file, "wx", old ? 0o600 : executable ? 0o777 : 0o666);
  try {
    fs.writeFileSync(descriptor, content.data);
    if (old) {
      try {
        fs.fchownSync(descriptor, old.uid, old.gid);
      } catch (error) {
        if (!hasCode(error, "EPERM", "EINVAL", "ENOTSUP")) throw error;
      }
      const flipped = executable ? old.mode | 0o100 | ((old.mode & 0o044) >> 2) : old.mode & ~0o111;
      fs.fchmodSync(descriptor, (modeOf(old) === content.mode ? old.mode : flipped) & 0o7777);
    }
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Atomic and synced. The file is replaced, never written into, so no symlink or hard link carries the write away. */
export function replaceFile(root: string, path: string, content: FileContent): void {
  for (const parent of parentsOf(path)) {
    const folder = join(root, parent);
    const stats = lstat(folder);
    if (stats?.isDirectory()) continue;
    if (stats) throw new CoppiceError("conflict", `${parent} is not a folder`, { hint: "Move it out of the way." });
    fs.mkdirSync(folder);
    syncFolder(dirname(folder));
  }
  const file = join(root, path);
  const old = lstat(file);
  const temporary = join(dirname(file), `.coppice-${randomUUID()}.tmp`);
  try {
    if (content.mode === "symlink") fs.symlinkSync(Buffer.from(content.data), temporary);
    else writeReplacement(temporary, content, old?.isFile() ? old : undefined);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
  syncFolder(dirname(file));
}
