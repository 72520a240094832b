import type { Chat } from "../app/chat/chat.ts";
import { latestSession, openSession } from "../app/sessions/resume.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Session } from "../store/session.ts";
import type { Command, CommandContext, FrontEnds, Surface } from "./command.ts";
import { parseLine, type Values } from "./parse.ts";
import { isCommand, loadCommand } from "./registry.ts";

/** What a front end brings to every command. */
export interface Caller {
  chat: Chat;
  surface: Surface;
  frontEnds: FrontEnds;
  signal: AbortSignal;
}

export interface CommandResult {
  data: unknown;
  /** Pass it through `forTerminal` before showing it. */
  render(): string;
  failed: boolean;
}

/** Runs a command with parsed input. Every front end comes through here. */
export async function runCommand(
  caller: Caller,
  name: string,
  command: Command,
  input: Values,
): Promise<CommandResult> {
  if (input.help) return runCommand(caller, "help", await loadCommand("help"), { command: name });
  if (command.surfaces && !command.surfaces.includes(caller.surface)) {
    const where = command.surfaces.includes("shell")
      ? `in a shell, as \`coppice ${name}\``
      : `in the chat, as /${name}`;
    throw new CoppiceError("usage", `${name} is not available here`, { hint: `Use it ${where}.` });
  }
  const { chat } = caller;
  const reference = input.session as string | undefined;
  let session: Promise<Session | undefined> | undefined;
  const sessionIfAny = (): Promise<Session | undefined> => (session ??= target(caller, reference));
  const context: CommandContext = {
    ...caller,
    app: chat.app,
    ui: chat.ui,
    yes: Boolean(input.yes),
    reference,
    sessionIfAny,
    session: async () => (await sessionIfAny()) ?? missingSession(caller),
  };
  const typed = input as Parameters<Command["run"]>[1];
  const data = await command.run(context, typed).finally(() => chat.ui.progress(undefined));
  return {
    data,
    render: () => (data === undefined ? "" : (command.render?.(data, typed) ?? "")),
    failed: command.failed?.(data) ?? false,
  };
}

/** The name and the rest of a `/command` line; undefined for a prompt, which may well start with a path. */
export function splitSlashLine(line: string): { name: string; rest: string } | undefined {
  const [, name, rest = ""] = /^\/([a-z][\w-]*)(?:\s+(.*))?$/is.exec(line.trim()) ?? [];
  return name ? { name: isCommand(name.toLowerCase()) ? name.toLowerCase() : name, rest } : undefined;
}

export async function runSlashLine(caller: Caller, line: { name: string; rest: string }): Promise<CommandResult> {
  const command = await loadCommand(line.name);
  const input = await parseLine(line.name, command, line.rest);
  // Whoever asks for data wants no picker.
  const surface = input.json && !command.surfaces ? "remote" : caller.surface;
  const result = await runCommand({ ...caller, surface }, line.name, command, input);
  return input.json ? { ...result, render: () => JSON.stringify(result.data, null, 2) ?? "" } : result;
}

async function target({ chat, surface }: Caller, reference: string | undefined): Promise<Session | undefined> {
  const { app, ui } = chat;
  if (reference === undefined && (chat.session || surface !== "shell")) return chat.session;
  const session = await (reference === undefined ? latestSession(app, ui) : openSession(app, ui, reference));
  if (session && session.id !== chat.session?.id) await chat.open(session);
  return chat.session;
}

function missingSession({ chat, surface }: Caller): Session {
  if (surface !== "shell") return chat.requireSession();
  const hint = "Start one with `coppice`, or name another workspace's with -s.";
  throw new CoppiceError("not-found", `There is no session for ${chat.app.workspace}`, { hint });
}
