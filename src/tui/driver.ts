import { setTimeout as sleep } from "node:timers/promises";
import type { Chat, ChatEvent, Prompt } from "../app/chat/chat.ts";
import { chatStatus } from "../app/chat/chat-view.ts";
import { typedPrompt } from "../app/chat/mentions.ts";
import type { FrontEnds } from "../commands/command.ts";
import { runSlashLine, splitSlashLine } from "../commands/run.ts";
import { describeError, hasCode } from "../core/errors.ts";
import type { Composer } from "./composer.ts";
import { type Block, noticeBlock } from "./transcript/block.ts";
import type { Conversation } from "./transcript/conversation.ts";
import { promptBlock } from "./transcript/entries.ts";
import { resultBlock } from "./transcript/result.ts";

/** What is typed after a command waits this long for it, so that it goes to the session that the command opens. */
const HEAD_START_MS = 500;
const OWN_COMMAND = "!";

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
  readonly #waitingShell = new Set<Prompt>();
  #starting: Promise<void> = Promise.resolve();
  #sending = false;
  #unsaved: Prompt | undefined;
  #canRetry = false;
  #stops = 0;
  #stopsAtTurnStart = 0;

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

  /** What waits for the work under way. */
  get queued(): Prompt[] {
    return [...this.#chat.steering, ...this.#waitingShell];
  }

  submit(draft: Prompt): void {
    const { text } = draft;
    const line = splitSlashLine(text);
    if (line) {
      this.#inOrder(draft, () => {
        this.#parts.print(promptBlock(text));
        return Promise.race([this.#command(line.name, line.rest), sleep(HEAD_START_MS, undefined, { ref: false })]);
      });
    } else if (/^!\s*\S/.test(text)) this.#inOrder(draft, () => this.#queueShell(draft));
    else if (text || draft.attachments?.length) {
      this.#parts.composer.dropAttachments();
      this.#inOrder(draft, () => this.#queuePrompt(draft));
    } else if (this.#canRetry && !this.isBusy) void this.#track(this.#send(undefined));
  }

  /** Offers what a first chat lacks. Trust comes first, as the project's settings may name the model. */
  welcome(): void {
    const offer = async (): Promise<void> => {
      if (!this.#chat.app.project.trusted) await this.#command("trust");
      await this.#ensureModel();
    };
    this.#starting = this.#starting.then(offer).catch((error: unknown) => this.#report(error));
  }

  /** Stops everything that runs, keeping what came. What was waiting goes back to the editor. */
  stop(): void {
    this.#stops++;
    this.#handBackQueued();
    for (const controller of this.#commands.keys()) controller.abort();
    void this.#chat.stop();
  }

  async settle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  async #ensureModel(): Promise<boolean> {
    if ((await chatStatus(this.#chat, true)).model) return true;
    this.#parts.print(noticeBlock("No model is set up yet. Choose one now, or later with /model."));
    await this.#command("model");
    return (await chatStatus(this.#chat, true)).model !== undefined;
  }

  /** Starts things in the order they were typed, however fast that was. */
  #inOrder(draft: Prompt, start: () => Promise<void>): void {
    const stops = this.#stops;
    const started = this.#starting.then(() => (stops === this.#stops ? start() : this.#handBack([draft])));
    this.#starting = this.#track(
      started.catch((error: unknown) => {
        this.#handBack([draft]);
        throw error;
      }),
    );
  }

  #command(name: string, rest = ""): Promise<void> {
    const { chat, frontEnds, print } = this.#parts;
    const controller = new AbortController();
    const { signal } = controller;
    this.#commands.set(controller, `/${name}`);
    const run = async (): Promise<void> => {
      try {
        const result = await runSlashLine({ chat, frontEnds, surface: "chat", signal }, { name, rest });
        print(resultBlock(result, chat.answering ? `/${name}` : undefined));
      } catch (error) {
        if (!signal.aborted) throw error;
        print(noticeBlock(`Stopped /${name}.`));
      } finally {
        this.#commands.delete(controller);
      }
    };
    return this.#track(run());
  }

  async #queuePrompt(draft: Prompt): Promise<void> {
    const stops = this.#stops;
    const prompt = withAttachmentsOf(draft, await typedPrompt(this.#chat, draft.text));
    const canGo = (prompt.agent !== undefined || (await this.#ensureModel())) && stops === this.#stops;
    if (!canGo) return this.#handBack([draft]);
    this.#typed.set(prompt, draft);
    this.#chat.steering.push(prompt);
    if (!this.#sending) void this.#track(this.#sendQueued());
  }

  async #queueShell(draft: Prompt): Promise<void> {
    this.#waitingShell.add(draft);
    const { runUserCommand } = await import("../app/chat/user-command.ts");
    const { chat, conversation, changed } = this.#parts;
    const command = draft.text.slice(1).trim();
    const run = async (): Promise<void> => {
      while (chat.running) await chat.run(async () => {});
      if (!this.#waitingShell.delete(draft)) return;
      conversation.startWork(OWN_COMMAND, `$ ${command}`);
      await runUserCommand(chat, command, (chunk) => {
        conversation.addOutput(OWN_COMMAND, chunk);
        changed();
      }).finally(() => conversation.endWork(OWN_COMMAND));
    };
    void this.#track(run());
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
      this.#handBackQueued();
      if (this.#unsaved) this.#handBack([this.#unsaved]);
      throw error;
    }
  }

  #onEvent(event: ChatEvent): void {
    if (event.type === "entry" && event.entry.message.kind === "user") this.#unsaved = undefined;
    if (event.type === "moved" || event.type === "turn-start") this.#canRetry = false;
    if (event.type === "turn-start") this.#stopsAtTurnStart = this.#stops;
    if (event.type === "moved") this.#handBackQueued();
    if (event.type !== "turn-end" || event.outcome.status === "completed") return;
    // What was typed for a turn that went wrong may no longer fit. After Esc, whatever waits was typed since.
    if (this.#stops === this.#stopsAtTurnStart) this.#handBackQueued();
    const { status, error } = event.outcome;
    if (status !== "failed") return;
    // A failed reply shows its own error.
    if (error?.code === "tool") this.#report(error);
    else this.#parts.print({ ...noticeBlock("Your prompt is saved. Enter tries again."), tight: true });
    this.#canRetry = error?.code !== "tool";
  }

  /** A `!command` is left to the history when there is more: joined to a prompt, it would run as one script. */
  #handBackQueued(): void {
    const prompts = this.#chat.steering.splice(0);
    const commands = [...this.#waitingShell];
    this.#waitingShell.clear();
    if (commands.length === 1 && prompts.length === 0 && this.#parts.composer.isEmpty) prompts.push(...commands);
    else for (const { text } of commands) this.#parts.print(noticeBlock(`Not run: ${text}`));
    this.#handBack(prompts);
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
