import type { TurnHost } from "../../agent/host.ts";
import { runLoop, type TurnOutcome } from "../../agent/loop.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Session } from "../../store/session.ts";
import type { Config } from "../config/config-schema.ts";
import type { Chat } from "./chat.ts";
import { recordCommand } from "./user-command.ts";

const ATTEMPTS = 3;

/** Runs the loop and, if it changed files, the project's check. A failure goes back to the model, `attempts` times. */
export async function runVerified(
  chat: Chat,
  host: TurnHost,
  { command, attempts = ATTEMPTS, timeoutSeconds }: NonNullable<Config["verify"]>,
): Promise<TurnOutcome> {
  const { signal } = host;
  let changed = hasUncheckedChanges(chat.requireSession());
  const watching: TurnHost = {
    ...host,
    record(message, changes) {
      changed ||= Boolean(changes?.length || (message.kind === "tool" && message.notCaptured?.length));
      host.record(message, changes);
    },
  };
  for (let attempt = 0; ; attempt++) {
    const outcome = await runLoop(watching);
    if (outcome.status !== "completed" || !changed) return outcome;
    // The user configured this command, so it needs no permission, except where every command does.
    if (chat.options.askEveryCommand && !(await host.permit({ action: "shell", target: command })).allow)
      return outcome;

    chat.ui.progress(`Verifying: ${command}`);
    const passed = await recordCommand(chat, "verify", command, { signal, timeoutSeconds, onOutput: () => {} }).finally(
      () => chat.ui.progress(undefined),
    );
    if (signal.aborted) return { ...outcome, status: "interrupted" };
    if (passed) return outcome;
    if (attempt >= attempts) {
      const hint = "Its output is in the session; say how to go on.";
      return {
        ...outcome,
        status: "failed",
        error: new CoppiceError("tool", `The check \`${command}\` still fails`, { hint }),
      };
    }
    chat.ui.notice(`The check \`${command}\` failed; back to the model (${attempt + 1} of ${attempts}).`, "warning");
  }
}

/** A turn that failed or was stopped after it changed files leaves the check to the next one. */
function hasUncheckedChanges({ history, head }: Session): boolean {
  for (const { commit, parents, message } of history.walk(head)) {
    if (message.source || (message.kind === "assistant" && message.stop === "done")) break;
    if (message.kind === "tool" && (message.notCaptured?.length || history.changes(parents[0], commit).length))
      return true;
  }
  return false;
}
