import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { PreparedCall, ToolContext, ToolOutcome } from "../../core/tool.ts";
import { beginCapture } from "../capture/index.ts";
import type { CommandControl, WorkspaceOptions } from "../options.ts";
import { childEnvironment, streamMasker } from "../secrets.ts";
import { type Ending, execute } from "./execute.ts";
import { Output } from "./output.ts";
import { confine } from "./sandbox.ts";

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 24 * 60 * 60;

function describeEnding({ exitCode, killedBy, stopped }: Ending, timeoutSeconds: number): string | undefined {
  if (stopped === "interrupted") return "Interrupted";
  if (stopped === "timeout") return `Timed out after ${plural(timeoutSeconds, "second")}`;
  if (killedBy) return `Killed by ${killedBy}`;
  return exitCode === 0 ? undefined : `Exit code ${exitCode}`;
}

export async function runCommand(
  options: WorkspaceOptions,
  command: string,
  control: CommandControl,
): Promise<ToolOutcome & { exitCode: number | null }> {
  const { root, sandbox } = options;
  const env = { ...childEnvironment(options), PWD: root, GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: "true" };
  const timeoutSeconds = Math.min(
    control.timeoutSeconds || options.shellTimeoutSeconds || DEFAULT_SECONDS,
    MAX_SECONDS,
  );
  const launch = sandbox ? await confine(root, sandbox, command, env) : { wrapper: [], command };
  const output = new Output();
  const masked = streamMasker(options);
  const onOutput = (chunk: string, last?: boolean): void => {
    const text = masked(chunk, last);
    output.add(text);
    if (text) control.onOutput(text);
  };

  const finishCapture = await beginCapture(root, env);
  const ending = await execute({ ...launch, cwd: root, env, signal: control.signal, timeoutSeconds, onOutput });
  onOutput("", true);
  const { text, ...kept } = output.finish();
  const problem = describeEnding(ending, timeoutSeconds);
  const outcome = { ...kept, ...(await finishCapture()), exitCode: ending.exitCode };
  if (!problem) return { ...outcome, text: text || "[no output]" };
  const failure = ending.stopped === "interrupted" ? "interrupted" : "error";
  return { ...outcome, failure, text: `${text}${text === "" || text.endsWith("\n") ? "" : "\n"}[${problem}]` };
}

export function prepareShell(
  options: WorkspaceOptions,
  { command, timeout }: { command: string; timeout?: number },
  { signal, onOutput }: ToolContext,
): PreparedCall {
  if (!command.trim()) throw new CoppiceError("usage", "The command is empty", { hint: "Give a command to run." });
  const run = async (): Promise<ToolOutcome> => {
    const { exitCode: _, ...outcome } = await runCommand(options, command, {
      signal,
      onOutput,
      timeoutSeconds: timeout,
    });
    return outcome;
  };
  return { permission: { action: "shell", target: command }, run };
}
