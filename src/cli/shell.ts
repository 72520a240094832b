import { App, type Environment } from "../app/app.ts";
import { Chat } from "../app/chat/chat.ts";
import type { Dialogs, Interaction } from "../app/interaction.ts";
import { latestSession } from "../app/sessions/resume.ts";
import type { FrontEnds } from "../commands/command.ts";
import { parseWords } from "../commands/parse.ts";
import { loadCommand } from "../commands/registry.ts";
import { runCommand } from "../commands/run.ts";
import { describeError, hasCode } from "../core/errors.ts";
import { Output } from "./output.ts";
import { route } from "./route.ts";

const INTERRUPTED = 130;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How long a command may take to wind down after a signal. */
const GRACE_MS = 10_000;

export interface ShellOptions {
  env: Environment;
  frontEnds: FrontEnds;
  /** For questions, when there is a terminal. */
  dialogs: Dialogs;
}

/** Runs one command line, and returns the exit code. */
export async function runShell(argv: string[], { env, frontEnds, dialogs }: ShellOptions): Promise<number> {
  const output = new Output(env, dialogs);
  const stopping = new AbortController();
  try {
    const { name, words } = await route(argv);
    const command = await loadCommand(name);
    const input = await parseWords(name, command, words);
    const app = input.noSave ? await unsavedApp(env, input, output) : new App(env, process.cwd());
    const chat = new Chat(app, output, { yes: Boolean(input.yes) });
    chat.on((event) => output.show(chat, event, Boolean(input.json)));
    stopOnSignals(stopping, chat);

    const caller = { chat, surface: "shell" as const, frontEnds, signal: stopping.signal };
    const result = await runCommand(caller, name, command, input).finally(() => app.close());
    if (result.data !== undefined) input.json ? output.data(result.data) : output.result(result.render());
    if (output.reply.garbled) {
      output.error("The output holds the start of a cut reply before the whole one. `coppice show` has it clean.");
    }
    return result.failed || output.reply.garbled ? 1 : 0;
  } catch (error) {
    if (stopping.signal.aborted) return INTERRUPTED;
    output.error(describeError(error));
    return hasCode(error, "usage") ? 2 : hasCode(error, "cancelled") ? INTERRUPTED : 1;
  }
}

/** `--no-save` with `-c` or `-s` goes on in a copy that lives in memory. */
async function unsavedApp(env: Environment, input: Record<string, unknown>, ui: Interaction): Promise<App> {
  const { memoryStore } = await import("../app/sessions/memory-store.ts");
  const saved = new App(env, process.cwd());
  const { store, workspace } = saved;
  const id =
    typeof input.session === "string"
      ? store.find(input.session)
      : input.continue
        ? (await latestSession(saved, ui))?.id
        : undefined;
  return new App(env, workspace, memoryStore(id ? store.open(id) : undefined));
}

/** The first signal stops the work and keeps what came; a second one ends the process. */
function stopOnSignals(stopping: AbortController, chat: Chat): void {
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      if (stopping.signal.aborted) process.exit(INTERRUPTED);
      stopping.abort();
      void chat.stop();
      setTimeout(() => process.exit(INTERRUPTED), GRACE_MS).unref();
    });
  }
}
