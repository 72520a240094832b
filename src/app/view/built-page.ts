import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The web view as the bundler wrote it: one file with its script, its styles and its content security policy. */
export function builtPage(): Promise<string> {
  const root = dirname(createRequire(import.meta.url).resolve("coppice/package.json"));
  return readFile(join(root, "dist", "page.html"), "utf8");
}
