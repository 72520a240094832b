import fs from "node:fs";
import { dirname } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { Disk } from "../store/disk.ts";

/** The real path of the file that writing to `path` would replace. */
export function existingFile(path: string): string | undefined {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return undefined;
  if (fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return fs.realpathSync(path);
  throw new CoppiceError("usage", `${path} is not a plain file`, { hint: "Name another, or `-` to print the Markdown." });
}

/** A failure leaves what was there. Without `replace`, a file that appeared meanwhile is kept too. */
export function writePieces(path: string, pieces: Iterable<string>, replace: boolean): void {
  const disk = new Disk(fs);
  fs.mkdirSync(dirname(path), { recursive: true });
  disk.withTemporary(dirname(path), (temporary) => {
    const file = fs.openSync(temporary, "wx", replace ? fs.statSync(path).mode : undefined);
    try {
      for (const piece of pieces) fs.writeFileSync(file, piece);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    if (replace) return disk.move(temporary, path);
    disk.share(temporary, path);
    disk.remove(temporary);
  });
}
