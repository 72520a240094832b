import type { Stats } from "node:fs";
import { hasCode } from "../../core/errors.ts";
import type { FileContent } from "../../core/files.ts";
import { fileStatter, readContent } from "../files.ts";
import { captureFailure, unstorable } from "./skip.ts";

/** The coarsest file system clock: a file this fresh may change again and keep its signature. */
const SETTLING_MS = 2000;

export function signatureOf({ mode, ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${mode} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

export interface Copy {
  signature: string;
  /** Whether an equal signature proves equal content. */
  settled: boolean;
  /** A string is the reason why there is no copy. */
  content: FileContent | string;
}

export interface Allowance {
  files: number;
  bytes: number;
  /** The reason given for files past it. */
  reason: string;
}

/**
 * Reads these files into memory, smallest first, as far as the allowance goes. A file that does not exist has no
 * entry. One that `known` still describes keeps that very entry, and is not read.
 */
export function copyFiles(
  root: string,
  paths: Iterable<string>,
  allowance: Allowance,
  known?: Map<string, Copy>,
): Map<string, Copy> {
  const statFile = fileStatter(root);
  const now = Date.now();
  const copies = new Map<string, Copy>();
  const fail = (path: string, error: unknown): void => {
    if (!hasCode(error, "ENOENT")) copies.set(path, { signature: "", settled: false, content: captureFailure(error) });
  };
  const found: [string, Stats][] = [];
  for (const path of paths) {
    try {
      const stats = statFile(path);
      if (stats) found.push([path, stats]);
    } catch (error) {
      fail(path, error);
    }
  }
  let { files, bytes } = allowance;
  for (const [path, stats] of found.sort(([, a], [, b]) => a.size - b.size)) {
    const signature = signatureOf(stats);
    const settled = stats.ctimeMs < now - SETTLING_MS;
    const refusal = unstorable(path, stats.size) ?? (files < 1 || stats.size > bytes ? allowance.reason : undefined);
    if (refusal) {
      copies.set(path, { signature, settled, content: refusal });
      continue;
    }
    files--;
    bytes -= stats.size;
    const old = known?.get(path);
    try {
      const usable = old?.settled && old.signature === signature && typeof old.content !== "string";
      copies.set(path, usable ? old : { signature, settled, content: readContent(`${root}/${path}`, stats) });
    } catch (error) {
      if (!hasCode(error, "ENOENT")) copies.set(path, { signature, settled, content: captureFailure(error) });
    }
  }
  return copies;
}
