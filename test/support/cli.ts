import { spawn } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { cleanEnv, scratch } from "./scratch.ts";
import { diskStore } from "./stores.ts";

export const PROGRAM = fileURLToPath(new URL("../../bin/coppice.cjs", import.meta.url));

interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string | Uint8Array;
}

/** One person's installation: a home of their own, and a workspace to run the bundled program in. */
export function installation({ cwd = scratch(), env: extra = {} }: RunOptions = {}) {
  const user = scratch();
  const home = join(user, "coppice");
  const env = { ...cleanEnv, HOME: user, COPPICE_HOME: home, ...extra };

  function start(args: string[], options: RunOptions = {}) {
    const child = spawn(process.execPath, [PROGRAM, ...args], {
      cwd: options.cwd ?? cwd,
      env: { ...env, ...options.env },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (chunk) => {
        output[name] += chunk;
      });
    }
    child.stdin.on("error", () => {}).end(options.stdin);
    const done = new Promise<typeof output & { code: number | null }>((resolve) =>
      child.on("close", (code) => resolve({ ...output, code })),
    );
    return { child, output, done };
  }

  const run = (args: string[], options?: RunOptions) => start(args, options).done;

  /** Runs a command that must succeed, and returns its stdout. */
  async function ok(...args: string[]) {
    const { code, stdout, stderr } = await run(args);
    expect(code, `coppice ${args.join(" ")}: ${stderr}`).toBe(0);
    return stdout;
  }

  const json = async (...args: string[]) => JSON.parse(await ok("--json", ...args));
  return { cwd, home, env, store: diskStore(home), start, run, ok, json };
}
