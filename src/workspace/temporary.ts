import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let parent: string | undefined;

/** A new private folder, removed when the process exits. */
export function temporaryFolder(): string {
  if (!parent || !existsSync(parent)) {
    const made = realpathSync(mkdtempSync(join(tmpdir(), "coppice-")));
    process.once("exit", () => {
      try {
        rmSync(made, { recursive: true, force: true });
      } catch {
        // A command left something read-only there, which is no reason to fail on the way out.
      }
    });
    parent = made;
  }
  return mkdtempSync(join(parent, "t"));
}

export function isOwnTemporary(path: string): boolean {
  return parent !== undefined && `${path}/`.startsWith(`${parent}/`);
}
