import type { TurnOutcome } from "../agent/loop.ts";
import { cancelled } from "../app/interaction.ts";
import { CoppiceError } from "../core/errors.ts";
import type { CommandContext, Options } from "./command.ts";

export const CHAT_OPTIONS = {
  model: { type: "string", short: "m", describe: "The model, as provider/model" },
  agent: { type: "string", describe: "The agent: build, plan, explore or one of your own" },
} as const satisfies Options;

/** A shell learns from the exit code that a turn went wrong. The other front ends have shown it as an event. */
export function reportOutcome({ surface }: CommandContext, { status, error }: TurnOutcome): void {
  if (surface !== "shell" || status === "completed") return;
  if (status === "interrupted") throw cancelled();
  const hint = "What came is saved; `coppice -c` goes on.";
  throw error ?? new CoppiceError("limit", "The reply stopped at a limit before it was finished", { hint });
}
