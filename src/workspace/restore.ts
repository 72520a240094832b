import { accessSync, constants, readdirSync, rmdirSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import type { FileContent, FileState } from "../core/files.ts";
import { checkPath, fileStatter, refusePath, replaceFile, syncFolder } from "./files.ts";
import { gitFolderTest, lstat, parentsOf } from "./paths.ts";

/** What lies below a folder, without following symlinks. Folders come after their content. */
function* contentOf(root: string, folder: string): Generator<{ path: string; isFolder: boolean }> {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) yield* contentOf(root, path);
    else yield { path, isFolder: false };
  }
  yield { path: folder, isFolder: true };
}

function inTheWay(obstacle: string, path: string): CoppiceError {
  return new CoppiceError("conflict", `${obstacle} is in the way of restoring ${path}, so no file was changed`, {
    hint: "Move it and try again.",
  });
}

function checkRoom(root: string, path: string, removals: Set<string>): void {
  let folder = root;
  for (const step of [...parentsOf(path), path]) {
    const stats = lstat(join(root, step));
    if (!stats || removals.has(step)) break;
    if (step !== path) {
      if (!stats.isDirectory()) throw inTheWay(step, path);
      folder = join(root, step);
    } else if (stats.isDirectory()) {
      for (const inner of contentOf(root, path)) {
        if (!inner.isFolder && !removals.has(inner.path)) throw inTheWay(inner.path, path);
      }
    } else if (!stats.isFile() && !stats.isSymbolicLink()) throw inTheWay(step, path);
  }
  accessSync(folder, constants.W_OK);
}

function plan(root: string, states: FileState[]): { removals: Set<string>; writes: Map<string, FileContent> } {
  const isInGit = gitFolderTest(root);
  const statFile = fileStatter(root);
  const named = new Set<string>();
  const removals = new Set<string>();
  const writes = new Map<string, FileContent>();
  for (const { path, content } of states) {
    checkPath(path);
    if (isInGit(path)) throw refusePath(path, "is inside .git");
    if (named.has(path)) throw refusePath(path, "is named twice");
    named.add(path);
    if (content) writes.set(path, content);
    else if (statFile(path)) removals.add(path);
  }
  for (const path of removals) accessSync(dirname(join(root, path)), constants.W_OK);
  for (const [path, { mode, data }] of writes) {
    if (parentsOf(path).some((parent) => writes.has(parent))) throw refusePath(path, "lies below a file or symlink");
    if (mode === "symlink" && (data.length === 0 || data.length > 4095 || data.includes(0))) {
      throw refusePath(path, "is a symlink with no valid target");
    }
    checkRoom(root, path, removals);
  }
  return { removals, writes };
}

/**
 * Makes these paths hold these states, after checking them all. Touches nothing else, except that folders are made
 * as needed and removed when this empties them.
 */
export function writeFileStates(root: string, states: FileState[]): void {
  const { removals, writes } = plan(root, states);
  const needed = new Set([...writes.keys()].flatMap(parentsOf));
  for (const path of removals) unlinkSync(join(root, path));
  const emptied = [...new Set([...removals].flatMap(parentsOf))].sort().reverse();
  for (const folder of emptied) {
    if (!needed.has(folder) && readdirSync(join(root, folder)).length === 0) rmdirSync(join(root, folder));
    else syncFolder(join(root, folder));
  }
  if (removals.size > 0) syncFolder(root);
  for (const [path, content] of writes) {
    if ([...parentsOf(path), path].every((step) => lstat(join(root, step))?.isDirectory())) {
      for (const inner of contentOf(root, path)) rmdirSync(join(root, inner.path));
    }
    replaceFile(root, path, content);
  }
}
