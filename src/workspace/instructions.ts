import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { MIB } from "./options.ts";
import { locate, lstat, namesGitFolder, parentsOf } from "./paths.ts";
import { findRepository, prefixOf } from "./repository.ts";

/** Each AGENTS.md from the git top level down to the workspace, under its relative path. Empty when there is none. */
export function readInstructions(root: string): string {
  const repository = findRepository(root);
  const top = repository?.top ?? root;
  const folders = ["", ...parentsOf(repository ? prefixOf(repository, root) : "")];
  const sections = folders.map((folder, depth) => {
    const name = `${"../".repeat(folders.length - 1 - depth)}AGENTS.md`;
    const path = join(top, folder, "AGENTS.md");
    if (!existsSync(path)) return "";
    const file = locate({ root: top, env: {} }, path);
    const stats = file.inside && !file.sensitive && !namesGitFolder(file.path) ? lstat(file.real) : undefined;
    if (!stats?.isFile()) return "";
    if (stats.size > MIB) throw new CoppiceError("limit", `${name} is over 1 MiB`, { hint: "Shorten it." });
    const text = readFileSync(file.real, "utf8").replaceAll("\r\n", "\n").trim();
    return text && `# Project instructions from ${name}\n\n${text}`;
  });
  return sections.filter(Boolean).join("\n\n");
}
