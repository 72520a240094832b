import { join } from "node:path";
import { App } from "../../src/app/app.ts";
import { Chat, type ChatOptions } from "../../src/app/chat/chat.ts";
import type { Dialogs } from "../../src/app/interaction.ts";
import type { FrontEnds } from "../../src/commands/command.ts";
import { runSlashLine, splitSlashLine } from "../../src/commands/run.ts";
import { cleanEnv, scratch, writeFiles } from "./scratch.ts";

interface Setup extends ChatOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  config?: unknown;
  dialogs?: Partial<Dialogs>;
}

/** A chat in this process, driven as a front end drives it. */
export function openChat({ cwd = scratch(), env, config, dialogs = {}, ...options }: Setup = {}) {
  const home = env?.COPPICE_HOME ?? join(scratch(), "coppice");
  if (config) writeFiles(home, { "config.json": JSON.stringify(config) });
  const app = new App({ ...cleanEnv, HOME: home, COPPICE_HOME: home, ...env }, cwd);
  const notices: string[] = [];
  const chat = new Chat(app, { notice: (text) => void notices.push(text), progress() {}, dialogs }, options);
  const caller = { chat, surface: "chat" as const, frontEnds: {} as FrontEnds, signal: new AbortController().signal };
  return {
    app,
    chat,
    cwd,
    home,
    notices,
    say: (text: string) => chat.send({ text }),
    /** Runs a `/command` line and returns its data. */
    command: async (line: string): Promise<any> => (await runSlashLine(caller, splitSlashLine(line)!)).data,
    messages: () => chat.session!.history.conversation(chat.session!.head).map((entry) => entry.message as any),
  };
}
