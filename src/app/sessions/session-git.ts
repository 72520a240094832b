import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { CoppiceError, hasCode } from "../../core/errors.ts";
import { withoutGitRedirects } from "../../workspace/git.ts";
import type { App } from "../app.ts";

/** With `attached`, git has the terminal, pager and all; otherwise its output is returned. */
export async function runGitOnSession(
  app: App,
  repository: string,
  args: string[],
  attached: boolean,
  signal: AbortSignal,
): Promise<{ exitCode: number | null; output: string }> {
  if (!app.saves) throw new CoppiceError("usage", "This session is in memory only, where git cannot see it");
  const child = spawn("git", [`--git-dir=${repository}`, ...args], {
    env: withoutGitRedirects(app.env),
    stdio: attached ? "inherit" : ["ignore", "pipe", "pipe"],
    signal,
  });
  const output = Promise.all([child.stdout, child.stderr].map((stream) => (stream ? text(stream) : "")));
  try {
    const [exitCode] = await once(child, "close");
    return { exitCode, output: (await output).join("") };
  } catch (error) {
    if (hasCode(error, "ENOENT")) throw new CoppiceError("git", "git is not installed", { hint: "Install it first." });
    throw error;
  }
}
