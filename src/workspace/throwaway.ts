import { execFile } from "node:child_process";
import { lstatSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "./options.ts";
import { afterExit } from "./watchdog.ts";

const NAME = /^coppice-throwaway-(\d+)-/;

/** Lends a private folder, which is removed however `use` ends. */
export async function withThrowaway<T>(env: Environment, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(env.TMPDIR || tmpdir(), `coppice-throwaway-${process.pid}-`)));
  const watchdog = afterExit('chmod -R u+rwX "$1"; rm -rf "$1"', folder);
  try {
    return await use(folder);
  } finally {
    await remove(folder);
    watchdog.end();
  }
}

/** Removes the folders of this user's processes that were killed. */
export async function sweepThrowaways(env: Environment, isRunning: (pid: number) => boolean): Promise<void> {
  const parent = env.TMPDIR || tmpdir();
  for (const name of readdirSync(parent)) {
    const pid = Number(NAME.exec(name)?.[1]);
    if (!pid || isRunning(pid)) continue;
    const stats = lstatSync(join(parent, name), { throwIfNoEntry: false });
    if (stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid)) await remove(join(parent, name));
  }
}

async function remove(folder: string): Promise<void> {
  const attempt = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Some tools leave folders that cannot be written to. What still stays is left for the next sweep.
  await attempt()
    .catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", folder]).then(attempt))
    .catch(() => {});
}
