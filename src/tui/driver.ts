import type { Chat, ChatEvent, Prompt } from "../app/chat.ts";
import { chatStatus } from "../app/chat-view.ts";
import { typedPrompt } from "../app/mentions.ts";
import type { FrontEnds } from "../commands/command.ts";
import { runSlashLine, splitSlashLine } from "../commands/run.ts";
import { describeError, hasCode } from "../core/errors.ts";
import type { Composer } from "./composer.ts";
import { type Block, noticeBlock, resultBlock } from "./transcript/block.ts";
import type { Conversation } from "./transcript/conversation.ts";
import { promptBlock } from "./transcript/entries.ts";

export interface DriverParts {
  chat: Chat;
  frontEnds: FrontEnds;
  composer: Composer;
  conversation: Conversation;
  print(block: Block): void;
  /** Something began or ended. */
  changed(): void;
}

/** Does what was typed: prompts, `/commands` and `!commands`. A prompt is either saved or back in the editor. */
export class Driver {
  readonly #parts: DriverParts;
  readonly #chat: Chat;
  readonly #pending = new Set<Promise<void>>();
  readonly #commands = new Map<AbortController, string>();
  /** What was in the editor, for each prompt that waits. */
  readonly #typed = new WeakMap<Prompt, Prompt>();
  #preparing: Promise<void> = Promise.resolve();
  #sending = false;
  #unsaved: Prompt | undefined;
  #canRetry = false;
  #stops = 0;
  #stopsAtTurnStart = 0;
  #shellRuns = 0;

  constructor(parts: DriverParts) {
    this.#parts = parts;
    this.#chat = parts.chat;
    parts.chat.on((event) => this.#onEvent(event));
  }

  get isBusy(): boolean {
    return this.#pending.size > 0 || this.#chat.running;
  }

  /** Those that are running. */
  get commands(): string[] {
    return [...this.#commands.values()];
  }

  submit(draft: Prompt): void {
    const { text } = draft;
    const line = splitSlashLine(text);
    if (line) {
      this.#parts.print(promptBlock(text));
      void this.command(line);
    } else if (/^!\s*\S/.test(text)) void this.#track(this.#shell(text.slice(1).trim()));
    else if (text || draft.attachments?.length) {
      this.#parts.composer.dropAttachments();
      const stops = this.#stops;
      this.#preparing = this.#track(this.#preparing.then(() => this.#enqueue(draft, stops)));
    } else if (this.#canRetry && !this.isBusy) void this.#track(this.#send(undefined));
  }

  command(line: { name: string; rest: string }): Promise<void> {
    const { chat, frontEnds, print } = this.#parts;
    const controller = new AbortController();
    this.#commands.set(controller, `/${line.name}`);
    const run = async (): Promise<void> => {
      try {
        const rendered = (
          await runSlashLine({ chat, frontEnds, surface: "chat", signal: controller.signal }, line)
        ).render();
        if (rendered) print(resultBlock(rendered));
      } catch (error) {
        if (!controller.signal.aborted) throw error;
        print(noticeBlock(`Stopped /${line.name}.`));
      } finally {
        this.#commands.delete(controller);
      }
    };
    return this.#track(run());
  }

  /** Offers what a first chat lacks. Trust comes first, as the project's settings may name the model. */
  async welcome(): Promise<void> {
    try {
      if (!this.#chat.app.project.trusted) await this.command({ name: "trust", rest: "" });
      this.#preparing = this.#preparing.then(() =>
        this.#ensureModel().then(
          () => {},
          () => {},
        ),
      );
      await this.#chat.app.config();
    } catch (error) {
      this.#report(error);
    }
  }

  /** Stops everything that runs, keeping what came. What was waiting goes back to the editor. */
  stop(): void {
    this.#stops++;
    this.#handBack(this.#chat.steering.splice(0));
    for (const controller of this.#commands.keys()) controller.abort();
    void this.#chat.stop();
  }

  async settle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  async #ensureModel(): Promise<boolean> {
    if ((await chatStatus(this.#chat)).model) return true;
    this.#parts.print(noticeBlock("No model is set up yet. Choose one now, or later with /model."));
    await this.command({ name: "model", rest: "" });
    return (await chatStatus(this.#chat)).model !== undefined;
  }

  async #enqueue(draft: Prompt, stops: number): Promise<void> {
    try {
      const prompt = withAttachmentsOf(draft, await typedPrompt(this.#chat, draft.text));
      const canGo = (prompt.agent !== undefined || (await this.#ensureModel())) && stops === this.#stops;
      if (!canGo) return this.#handBack([draft]);
      this.#typed.set(prompt, draft);
      this.#chat.steering.push(prompt);
      if (!this.#sending) void this.#track(this.#sendQueued());
    } catch (error) {
      this.#handBack([draft]);
      throw error;
    }
  }

  /** A turn under way takes queued prompts itself. Those that it leaves each get a turn. */
  async #sendQueued(): Promise<void> {
    const chat = this.#chat;
    this.#sending = true;
    try {
      while (chat.steering.length > 0) {
        if (chat.running) await chat.run(async () => {});
        else await this.#send(chat.steering.shift());
      }
    } finally {
      this.#sending = false;
    }
  }

  async #send(prompt: Prompt | undefined): Promise<void> {
    this.#unsaved = prompt;
    try {
      await this.#chat.send(prompt);
    } catch (error) {
      this.#parts.conversation.abandon();
      this.#handBack([...(this.#unsaved ? [this.#unsaved] : []), ...this.#chat.steering.splice(0)]);
      throw error;
    }
  }

  async #shell(command: string): Promise<void> {
    const { chat, conversation, changed } = this.#parts;
    const id = `!${++this.#shellRuns}`;
    const stops = this.#stops;
    conversation.startWork(id, `$ ${command}`);
    try {
      const { runUserCommand } = await import("../app/user-command.ts");
      if (stops !== this.#stops) return;
      await runUserCommand(chat, command, (chunk) => {
        conversation.addOutput(id, chunk);
        changed();
      });
    } finally {
      conversation.endWork(id);
    }
  }

  #onEvent(event: ChatEvent): void {
    if (event.type === "entry" && event.entry.message.kind === "user") this.#unsaved = undefined;
    if (event.type === "moved" || event.type === "turn-start") this.#canRetry = false;
    if (event.type === "turn-start") this.#stopsAtTurnStart = this.#stops;
    if (event.type === "moved") this.#handBack(this.#chat.steering.splice(0));
    if (event.type !== "turn-end" || event.outcome.status === "completed") return;
    // What was typed for a turn that went wrong may no longer fit. After Esc, whatever waits was typed since.
    if (this.#stops === this.#stopsAtTurnStart) this.#handBack(this.#chat.steering.splice(0));
    const { status, error } = event.outcome;
    if (status !== "failed") return;
    // A failed reply shows its own error.
    if (error?.code === "tool") this.#report(error);
    else this.#parts.print({ ...noticeBlock("Your prompt is saved. Enter tries again."), tight: true });
    this.#canRetry = error?.code !== "tool";
  }

  #handBack(prompts: Prompt[]): void {
    this.#parts.composer.offer(prompts.map((prompt) => this.#typed.get(prompt) ?? prompt));
  }

  #track(work: Promise<void>): Promise<void> {
    const tracked = work
      .catch((error: unknown) => this.#report(error))
      .finally(() => {
        this.#pending.delete(tracked);
        this.#parts.changed();
      });
    this.#pending.add(tracked);
    this.#parts.changed();
    return tracked;
  }

  #report(error: unknown): void {
    this.#parts.print(noticeBlock(describeError(error), hasCode(error, "cancelled") ? "info" : "error"));
  }
}

/** A file that is mentioned again is sent as it is now. */
function withAttachmentsOf(draft: Prompt, prompt: Prompt): Prompt {
  if (!draft.attachments?.length) return prompt;
  const fresh = prompt.attachments ?? [];
  const kept = draft.attachments.filter(({ name }) => !fresh.some((other) => other.name === name));
  return { ...prompt, attachments: [...kept, ...fresh], seen: [...(draft.seen ?? []), ...(prompt.seen ?? [])] };
}
