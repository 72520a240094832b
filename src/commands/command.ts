import type { App } from "../app/app.ts";
import type { Chat, Prompt } from "../app/chat/chat.ts";
import type { Interaction } from "../app/interaction.ts";
import type { Session } from "../store/session.ts";

/** Where a command was given. HTTP and editors are `remote`: they have no terminal. */
export type Surface = "shell" | "chat" | "remote";

/** The ways into the front ends. `main.ts` provides them, so that commands import none and none imports another. */
export interface FrontEnds {
  /** Runs the terminal chat until the user leaves. */
  chat(context: CommandContext, options?: { draft?: Prompt }): Promise<void>;
  /** Starts the web server. */
  web(context: CommandContext, options: { port?: number }): Promise<{ url: string; close(): Promise<void> }>;
  /** Each serves on stdin and stdout until stdin ends. */
  acp(context: CommandContext): Promise<void>;
  mcp(context: CommandContext): Promise<void>;
}

export interface CommandContext {
  app: App;
  /** The front end shows its events, so a command that runs a turn need not. */
  chat: Chat;
  ui: Interaction;
  surface: Surface;
  frontEnds: FrontEnds;
  signal: AbortSignal;
  /** Answers confirmations. */
  yes: boolean;
  /** The session given with `-s`, if any. */
  reference?: string;
  /** The session to act on, opened in `chat`: `-s`, else the chat's, else in a shell the workspace's latest. */
  session(): Promise<Session>;
  /** The same, for a command that also works before there is one. */
  sessionIfAny(): Promise<Session | undefined>;
}

export interface Argument {
  describe: string;
  optional?: boolean;
  /** The last argument can take all the words that remain: as one `text`, or as a `list`. */
  rest?: "text" | "list";
}

export interface Option {
  describe: string;
  /** A `list` option can be repeated. */
  type: "flag" | "string" | "number" | "list";
  short?: string;
}

type ArgumentValue<A extends Argument> = A extends { rest: "list" }
  ? string[]
  : A extends { optional: true }
    ? string | undefined
    : string;

interface OptionValues {
  flag: boolean;
  string: string | undefined;
  number: number | undefined;
  list: string[];
}

export type Arguments = Record<string, Argument>;
/** By camel-case name: `noFiles` is `--no-files`. */
export type Options = Record<string, Option>;

export type Input<A extends Arguments, O extends Options> = { [K in keyof A]: ArgumentValue<A[K]> } & {
  [K in keyof O]: OptionValues[O[K]["type"]];
};

/** One definition serves the shell, the chat, HTTP, editors, the help and the reference. */
export interface Command<A extends Arguments = Arguments, O extends Options = Options, R = unknown> {
  /** One line, without a full stop. */
  summary: string;
  details?: string;
  arguments?: A;
  options?: O;
  /** Where it makes sense; everywhere when absent. */
  surfaces?: Surface[];
  /** Returns what `--json` prints. With `undefined`, nothing is printed. */
  run(context: CommandContext, input: Input<A, O>): Promise<R>;
  /** For people. Colour comes from `style.ts`; the front end makes all other text safe to show. */
  render?(result: R, input: Input<A, O>): string;
  /** Whether a result is printed but exits with 1. */
  failed?(result: R): boolean;
}

/** Loaded on use, so that one command pays for no other. */
export type CommandTable = Record<string, () => Promise<{ default: Command }>>;

export function defineCommand<const A extends Arguments, const O extends Options, R>(
  command: Command<A, O, R>,
): Command {
  return command as unknown as Command;
}
