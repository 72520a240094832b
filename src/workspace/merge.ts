import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FileChange, type FileContent, sameContent } from "../core/files.ts";
import { isBinary } from "./files.ts";
import { runGit } from "./git.ts";
import type { Environment } from "./options.ts";

/** Makes a change to a file that may have gone another way since. Where the two clash, the change wins. */
export async function applyChange(
  current: FileContent | null,
  { before, after }: FileChange,
  scratch: string,
  env: Environment,
): Promise<{ content: FileContent | null; clashed: boolean }> {
  if (sameContent(current, before) || sameContent(current, after)) return { content: after, clashed: false };
  const isText = (content: FileContent | null): content is FileContent =>
    content !== null && content.mode !== "symlink" && !isBinary(content.data);
  if (!isText(current) || !isText(before) || !isText(after)) return { content: after, clashed: true };
  const files = Object.entries({ current, before, after }).map(([name, { data }]) => {
    writeFileSync(join(scratch, name), data);
    return name;
  });
  const merge = (...flags: string[]): ReturnType<typeof runGit> =>
    runGit(["merge-file", "-p", ...flags, ...files], { cwd: scratch, env, accept: flags.length > 0 ? [0] : "any" });
  const clean = await merge();
  const clashed = clean.exitCode !== 0;
  const { stdout: data } = clashed ? await merge("--theirs") : clean;
  return { content: { mode: before.mode === after.mode ? current.mode : after.mode, data }, clashed };
}
