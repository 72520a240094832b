import { lstatSync, opendirSync } from "node:fs";
import { join } from "node:path";
import { signatureOf } from "./copies.ts";

/** Shared between all ignored files and folders, so that a large node_modules costs no more than a small one. */
const MAX_LOOKS = 500;

/** Covers the topmost `looks` files and folders. */
function fingerprint(start: string, looks: number): string {
  const queue = [start];
  const signatures: string[] = [];
  for (const path of queue) {
    try {
      const stats = lstatSync(path);
      signatures.push(signatureOf(stats));
      if (!stats.isDirectory() || queue.length >= looks) continue;
      const folder = opendirSync(path);
      try {
        for (let entry = folder.readSync(); entry && queue.length < looks; entry = folder.readSync())
          queue.push(join(path, entry.name));
      } finally {
        folder.closeSync();
      }
    } catch {
      signatures.push("unreadable");
    }
  }
  return signatures.join();
}

/** Returns a function that tells which ignored files and folders have changed, or are newly ignored. */
export function watchIgnored(root: string, ignored: Set<string>): (now: Set<string>) => string[] {
  const print = (path: string): string => fingerprint(join(root, path), MAX_LOOKS / ignored.size);
  const before = new Map([...ignored].map((path) => [path, print(path)]));
  return (now) =>
    [...new Set([...ignored, ...now])].filter((path) => !before.has(path) || before.get(path) !== print(path));
}
