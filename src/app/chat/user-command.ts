import { runCommand } from "../../workspace/index.ts";
import { workspaceOptions } from "../tools/toolset.ts";
import type { Chat } from "./chat.ts";

interface RunOptions {
  signal: AbortSignal;
  timeoutSeconds?: number;
  onOutput(chunk: string): void;
}

/** A `!command`: it needs no permission, and the model sees it with the next prompt. */
export function runUserCommand(chat: Chat, command: string, onOutput: (chunk: string) => void): Promise<boolean> {
  return chat.run(async (signal) => {
    await chat.ensureSession(`!${command}`);
    return chat.inTurn(() => recordCommand(chat, "shell", command, { signal, onOutput }));
  });
}

/** Runs a command that the model did not ask for, records it with what it changed, and returns whether it passed. */
export async function recordCommand(
  chat: Chat,
  event: "shell" | "verify",
  command: string,
  options: RunOptions,
): Promise<boolean> {
  const { text, exitCode, attachments, changes, notCaptured } = await runCommand(
    await workspaceOptions(chat),
    command,
    options,
  );
  const failed = exitCode !== 0 && !options.signal.aborted;
  const verdict = options.signal.aborted ? "was stopped" : failed ? "failed. Find the cause and fix it" : "passed";
  const heading = event === "verify" ? `The project's check ${verdict}.\n` : "";
  chat.record(
    {
      kind: "event",
      event,
      text: `${heading}$ ${command}\n${text}`,
      failed: failed || undefined,
      attachments,
      notCaptured,
    },
    changes,
  );
  return exitCode === 0;
}
