import type { Environment } from "../app/app.ts";
import type { Chat, ChatEvent } from "../app/chat/chat.ts";
import { eventJson, printableJson } from "../app/chat/json.ts";
import type { Dialogs, Interaction } from "../app/interaction.ts";
import { dim, forTerminal, red, yellow } from "../commands/style.ts";
import { hasCode } from "../core/errors.ts";
import { describeCall } from "../core/headline.ts";
import { oneLine } from "../core/text.ts";
import { ReplyStream } from "./reply-stream.ts";

const CLEAR_LINE = "\r\x1b[K";
/** Without a terminal, progress is a line of the log now and then. */
const LOGGED_PROGRESS_MS = 2000;

/** Results go to stdout; progress, notices and errors to stderr. */
export class Output implements Interaction {
  readonly reply: ReplyStream = new ReplyStream((text) => this.#write(process.stdout, text));
  readonly #env: Environment;
  readonly #dialogs: Dialogs;
  #showsProgress = false;
  #progressAt = Date.now();

  constructor(env: Environment, dialogs: Dialogs) {
    this.#env = env;
    this.#dialogs = dialogs;
    // A reader that has had enough, such as `head`, must not cost the rest of the turn.
    process.stdout.on("error", (error) => {
      if (!hasCode(error, "EPIPE", "EIO")) throw error;
    });
  }

  get dialogs(): Partial<Dialogs> {
    if (!process.stdin.isTTY || !process.stderr.isTTY) return {};
    this.progress(undefined);
    return this.#dialogs;
  }

  notice(text: string, level: "info" | "warning" = "info"): void {
    this.#aside(level === "warning" ? yellow(text) : text);
  }

  error(text: string): void {
    this.#aside(`${red("coppice:")} ${text}`);
  }

  progress(text: string | undefined): void {
    if (text === undefined) {
      if (this.#showsProgress) process.stderr.write(CLEAR_LINE);
      this.#showsProgress = false;
    } else if (process.stderr.isTTY) {
      this.reply.end();
      process.stderr.write(CLEAR_LINE + oneLine(text, (process.stderr.columns || 80) - 1));
      this.#showsProgress = true;
    } else if (Date.now() - this.#progressAt > LOGGED_PROGRESS_MS) {
      this.#progressAt = Date.now();
      this.#aside(text);
    }
  }

  result(rendered: string): void {
    this.reply.end();
    if (rendered) this.#write(process.stdout, `${rendered}\n`);
  }

  data(value: unknown): void {
    process.stdout.write(`${printableJson(value)}\n`);
  }

  show(chat: Chat, event: ChatEvent, asJson: boolean): void {
    if (event.type === "moved" || event.type === "exit") return;
    if (event.type === "retry") {
      this.reply.discard();
      const wait = (event.delayMs / 1000).toFixed(1);
      this.notice(`Retrying in ${wait}s (${event.attempt} of ${event.attempts}): ${event.reason}`, "warning");
    }
    if (asJson) {
      // A command that only records something prints its result, not an event as well.
      if (event.type !== "entry" || chat.answering) this.data(eventJson(chat, event));
    } else if (event.type === "text") this.reply.add(event.delta);
    else if (event.type === "tool-start") this.#aside(dim(`→ ${oneLine(describeCall(event.call), 160)}`));
    else if (event.type === "entry") {
      this.reply.end();
      const { message } = event.entry;
      if (message.kind === "tool" && message.failure === "error") this.#aside(dim(`  ${oneLine(message.text, 160)}`));
    }
  }

  #aside(rendered: string): void {
    this.reply.end();
    this.#write(process.stderr, `${rendered}\n`);
  }

  #write(stream: NodeJS.WriteStream, rendered: string): void {
    this.progress(undefined);
    stream.write(forTerminal(rendered, stream.isTTY && !this.#env.NO_COLOR && this.#env.TERM !== "dumb"));
  }
}
