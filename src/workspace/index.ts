// Imported at every start-up: whatever needs child processes or a library loads on first use.

import type { Attachment, SeenFile } from "../core/message.ts";
import type { ToolOutcome } from "../core/tool.ts";
import type { CommandControl, Environment, WorkspaceOptions } from "./options.ts";

export { unifiedDiff } from "./diff.ts";
export { readFileState } from "./files.ts";
export { type GitOptions, type GitResult, runGit, withoutGitRedirects } from "./git.ts";
export { readInstructions } from "./instructions.ts";
export type { CommandControl, SandboxOptions, WorkspaceOptions } from "./options.ts";
export { gitPosition, projectIdentity } from "./repository.ts";
export { writeFileStates } from "./restore.ts";
export { workspaceTools } from "./tools/index.ts";

/** Runs a shell command and captures what it changed. `exitCode` is null when it was killed. */
export async function runCommand(
  options: WorkspaceOptions,
  command: string,
  control: CommandControl,
): Promise<ToolOutcome & { exitCode: number | null }> {
  return (await import("./shell/command.ts")).runCommand(options, command, control);
}

/** For an `@file` mention. The person named the file, so nothing is asked. */
export async function attachFile(
  options: WorkspaceOptions,
  path: string,
): Promise<{ attachment: Attachment; seen?: SeenFile }> {
  return (await import("./content.ts")).attachFile(options, path);
}

export async function listFiles(root: string): Promise<string[]> {
  return (await import("./tools/ripgrep.ts")).listFiles(root);
}

export async function sandboxWorks(): Promise<boolean> {
  return (await import("./shell/sandbox.ts")).sandboxWorks();
}

export async function workspaceDiff(root: string, env: Environment): Promise<string> {
  return (await import("./uncommitted.ts")).workspaceDiff(root, env);
}
