import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { FileChange, FileContent } from "../../src/core/files.ts";
import { runCommand, type WorkspaceOptions, workspaceTools } from "../../src/workspace/index.ts";
import { cleanEnv } from "../support/scratch.ts";

/** The tools of a workspace, driven as the turn loop drives them. */
export function workspace(root: string, more: Partial<WorkspaceOptions> = {}) {
  const options = { root, env: cleanEnv, secrets: { variables: [], values: [] }, ...more };
  const tools = workspaceTools(options);
  const seen = new Map<string, string>();
  const controller = new AbortController();
  const chunks: string[] = [];
  const control = { signal: controller.signal, onOutput: (chunk: string) => chunks.push(chunk) };
  const prepare = (name: string, input: unknown) =>
    tools.find((tool) => tool.name === name)!.prepare(input, { callId: "call", seen, ...control });
  const call = async (name: string, input: unknown) => {
    const outcome = await (await prepare(name, input)).run();
    for (const { path, hash } of outcome.seen ?? []) seen.set(path, hash);
    return outcome;
  };
  const shell = (command: string) => runCommand(options, command, control);
  return { options, prepare, call, shell, chunks, controller };
}

function describeContent(content: FileContent | null) {
  return content && (content.mode === "file" ? "" : `${content.mode}:`) + Buffer.from(content.data).toString("latin1");
}

/** Path to `[before, after]`. */
export function changed({ changes = [] }: { changes?: FileChange[] }) {
  return Object.fromEntries(changes.map(({ path, before, after }) => [path, [before, after].map(describeContent)]));
}

/** Every file outside .git, read without the product's code. */
export function tree(root: string, folder = ""): Record<string, string> {
  const entries = readdirSync(join(root, folder))
    .filter((name) => name !== ".git")
    .flatMap((name) => {
      const path = join(folder, name);
      const file = join(root, path);
      const stats = lstatSync(file);
      if (stats.isDirectory()) return Object.entries(tree(root, path));
      if (stats.isSymbolicLink()) return [[path, `symlink:${readlinkSync(file)}`]];
      return [[path, (stats.mode & 0o100 ? "executable:" : "") + readFileSync(file, "latin1")]];
    });
  return Object.fromEntries(entries);
}
