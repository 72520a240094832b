import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { delimiter, isAbsolute, join } from "node:path";
import { CoppiceError, hasCode } from "../../core/errors.ts";
import type { Environment } from "../options.ts";
import { familyOf, forgetEndedGroups, killOnExit, signalAll } from "./processes.ts";

/** Between SIGTERM and SIGKILL: enough for git and its kin to remove their lock files. */
const GRACE_MS = 500;
/** How long output is awaited after the command has ended while something it left running holds the pipe. */
const DRAIN_MS = 250;

export function findProgram(name: string, env: Environment): string | undefined {
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), "/usr/bin", "/bin"];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export interface Execution {
  /** A program and arguments that the shell is run under. */
  wrapper: string[];
  command: string;
  cwd: string;
  env: Environment;
  signal: AbortSignal;
  timeoutSeconds: number;
  onOutput(chunk: string): void;
}

export interface Ending {
  exitCode: number | null;
  killedBy: NodeJS.Signals | null;
  stopped?: "interrupted" | "timeout";
}

function start({ wrapper, command, cwd, env }: Execution): ReturnType<typeof spawn> {
  const bash = findProgram("bash", env);
  const shell = bash ?? "/bin/sh";
  // One stream keeps output and errors in order. Node gives a socket, which `> /dev/stderr` cannot open; cat gives a pipe.
  const merge = bash ? 'exec "$@" > >(command -p cat) 2>&1' : 'exec "$@" 2>&1';
  try {
    return spawn(shell, ["-c", merge, "sh", ...wrapper, shell, "-c", "--", command], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
  } catch (cause) {
    if (!hasCode(cause, "E2BIG", "ERR_INVALID_ARG_VALUE")) throw cause;
    throw new CoppiceError("limit", "The command is too long, or contains NUL", {
      hint: "Write it to a script and run that.",
      cause,
    });
  }
}

/** Runs a command in a process group of its own. What it leaves in the background lives until Coppice exits. */
export async function execute(execution: Execution): Promise<Ending> {
  const { signal, onOutput } = execution;
  if (signal.aborted) return { exitCode: null, killedBy: null, stopped: "interrupted" };
  const child = start(execution);
  const { pid } = child;
  if (pid === undefined) {
    const cause = await new Promise<Error>((resolve) => child.on("error", resolve));
    throw new CoppiceError("tool", `The shell could not be started (${cause.message})`, {
      hint: "Check that the workspace exists and bash is installed.",
      cause,
    });
  }
  killOnExit(pid);
  const output = (child.stdout as Socket).setEncoding("utf8").on("data", onOutput);
  const drained = new Promise((resolve) => output.on("close", resolve));

  let stopped: Ending["stopped"];
  let family: number[] = [];
  let killer: NodeJS.Timeout | undefined;
  const kill = (): void => signalAll([...family, ...familyOf(pid)], "SIGKILL");
  const stop = (reason: Ending["stopped"]): void => {
    if (stopped) return;
    stopped = reason;
    family = familyOf(pid);
    signalAll(family, "SIGTERM");
    killer = setTimeout(kill, GRACE_MS);
  };
  const interrupt = (): void => stop("interrupted");
  signal.addEventListener("abort", interrupt);
  const timer = setTimeout(stop, execution.timeoutSeconds * 1000, "timeout");

  const ending = await new Promise<Ending>((resolve) =>
    child.on("exit", (exitCode, killedBy) => resolve({ exitCode, killedBy })),
  );
  clearTimeout(timer);
  let patience: NodeJS.Timeout | undefined;
  // After a stall the timer fires first, so one more turn of the loop lets waiting output in.
  await Promise.race([
    drained,
    new Promise((resolve) => {
      patience = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    }),
  ]);
  clearTimeout(patience);
  clearTimeout(killer);
  signal.removeEventListener("abort", interrupt);
  if (stopped) kill();
  output.off("data", onOutput).resume().unref();
  forgetEndedGroups();
  return stopped ? { exitCode: null, killedBy: null, stopped } : ending;
}
