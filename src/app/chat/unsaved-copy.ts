import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Message } from "../../core/message.ts";
import { bestEffort } from "../../store/disk.ts";
import { randomHex } from "../../store/processes.ts";

/** Text that the store refused, kept in the temporary folder, which is often on another disk. */
export class UnsavedCopy {
  /** Undefined while there is no copy. */
  path: string | undefined;

  write(messages: Message[]): void {
    const path = join(tmpdir(), `coppice-unsaved-${randomHex(12)}.txt`);
    const text = messages.map(({ kind, text }) => `${kind}:\n${text}\n`).join("\n");
    try {
      writeFileSync(path, text, { flag: "wx", mode: 0o600 });
    } catch {
      bestEffort(() => rmSync(path, { force: true }));
      return;
    }
    this.discard();
    this.path = path;
  }

  discard(): void {
    const { path } = this;
    if (path) bestEffort(() => rmSync(path, { force: true }));
    this.path = undefined;
  }
}
