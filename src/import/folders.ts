import { readdir } from "node:fs/promises";
import { join } from "node:path";

interface Walk {
  /** How many folders down to look. */
  depth?: number;
  /** Told of a folder that cannot be read, which otherwise counts as empty. */
  onError?: (folder: string, error: unknown) => void;
}

/** In the order of their names, which most tools begin with the time. Links to folders are not followed. */
export async function filesUnder(folder: string, { depth = Infinity, onError }: Walk = {}): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => void onError?.(folder, error));
  const files: string[] = [];
  const below: string[][] = [];
  for (const entry of (entries ?? []).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.isFile() || entry.isSymbolicLink()) files.push(path);
    else if (entry.isDirectory() && depth > 0 && entry.name !== ".git" && entry.name !== "node_modules") {
      below.push(await filesUnder(path, { depth: depth - 1, onError }));
    }
  }
  return files.concat(below.flat());
}
