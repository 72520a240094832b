import { spawn } from "node:child_process";
import { CoppiceError } from "../../core/errors.ts";

const MAX_SECONDS = 60;

/**
 * Hands each record of ripgrep's output to `take`, until that returns false. Resolves to a warning when the search
 * was not complete. Symlinks are not followed.
 */
export async function ripgrep(
  args: string[],
  cwd: string,
  separator: string,
  take: (record: string) => boolean,
  { signal, env }: { signal?: AbortSignal; env?: NodeJS.ProcessEnv },
): Promise<string | undefined> {
  const { rgPath } = await import("@vscode/ripgrep");
  const common = ["--no-config", "--hidden", "--no-require-git", "--null", "--path-separator=/", "--glob=!.git"];
  const child = spawn(rgPath, [...common, ...args], {
    cwd,
    env,
    signal,
    timeout: MAX_SECONDS * 1000,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let errors = "";
  let rest = "";
  let wanted = true;
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    errors = (errors + chunk).slice(0, 1000);
  });
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const records = (rest + chunk).split(separator);
    rest = records.pop() ?? "";
    wanted &&= records.every(take);
    if (!wanted) child.kill();
  });
  return new Promise((resolve, reject) => {
    child.on("error", (error) =>
      reject(signal?.aborted ? new CoppiceError("cancelled", "The search was interrupted") : error),
    );
    child.on("close", (code) => {
      if (code === null && wanted) resolve(`Stopped after ${MAX_SECONDS} seconds. Search a smaller folder.`);
      else resolve(code === 2 ? errors.trim() : undefined);
    });
  });
}

const MAX_LISTED = 50_000;

/** For completion: the files that are not ignored, or as many as are found in two seconds. */
export async function listFiles(root: string): Promise<string[]> {
  const files: string[] = [];
  const signal = AbortSignal.timeout(2000);
  await ripgrep(["--files"], root, "\0", (path) => files.push(path) < MAX_LISTED, { signal }).catch(
    (error: unknown) => {
      if (!signal.aborted) throw error;
    },
  );
  return files.sort();
}
