import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterExit } from "./watchdog.ts";

let parent: string | undefined;

/** A new private folder, removed when the process exits. */
export function temporaryFolder(): string {
  if (!parent || !existsSync(parent)) {
    parent = realpathSync(mkdtempSync(join(tmpdir(), "coppice-")));
    afterExit('chmod -R u+rwX "$1"; rm -rf "$1"', parent);
  }
  return mkdtempSync(join(parent, "t"));
}

export function isOwnTemporary(path: string): boolean {
  return parent !== undefined && `${path}/`.startsWith(`${parent}/`);
}
