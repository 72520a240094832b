import type { CompactionOptions } from "../../agent/compaction.ts";
import { tokensIn } from "../../agent/context.ts";
import { describeError, hasCode } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import type { Chat } from "./chat.ts";
import { modelFor, namedModel } from "./models.ts";

const COMPACT_AT = 0.75;
/** No model's window is smaller, so below this the window need not be looked up. */
const SMALLEST_WINDOW = 2048;

/** Compacts with the agent's own model, or else the session's. */
export function compactNow(chat: Chat, focus: string | undefined, stopOn: AbortSignal): Promise<boolean> {
  return chat.run(async (signal) => {
    const agent = await (await import("./turn.ts")).activeAgent(chat);
    const model = agent.model ? await namedModel(chat.app, agent.model) : await modelFor(chat, agent);
    return chat.inTurn(() => compactChat(chat, model, { reason: "compact", focus, signal }));
  }, stopOn);
}

/** Writes a checkpoint, and returns whether there was anything to summarise. A failure changes nothing. */
async function compactChat(chat: Chat, model: Model, options: CompactionOptions): Promise<boolean> {
  const { compact } = await import("../../agent/compaction.ts");
  const { ui } = chat;
  ui.progress("Compacting");
  try {
    const onProgress = (notice: string): void => ui.progress(`Compacting: ${notice}`);
    const checkpoint = await compact(model, chat.context(), { ...options, onProgress });
    if (checkpoint) chat.record({ ...checkpoint, ...chat.settings });
    return checkpoint !== undefined;
  } finally {
    ui.progress(undefined);
  }
}

/** Automatic compaction during one turn. After a failure it stays quiet until the server itself refuses. */
export class AutoCompaction {
  readonly #chat: Chat;
  readonly #model: Model;
  readonly #signal: AbortSignal;
  #failed = false;

  constructor(chat: Chat, model: Model, signal: AbortSignal) {
    this.#chat = chat;
    this.#model = model;
    this.#signal = signal;
  }

  async ifNearlyFull(): Promise<void> {
    const { compactAt = COMPACT_AT, models } = await this.#chat.app.config();
    const tokens = tokensIn(this.#chat.context());
    if (this.#failed || (!models && tokens < SMALLEST_WINDOW * compactAt)) return;
    const window = await this.#model.contextWindow();
    if (window && tokens >= window * compactAt) {
      await this.#compact(`The context was ${Math.round((100 * tokens) / window)}% full`, false);
    }
  }

  afterOverflow(): Promise<boolean> {
    return this.#compact("The context was too long for the model", true);
  }

  async #compact(why: string, overflowed: boolean): Promise<boolean> {
    const { ui } = this.#chat;
    try {
      const done = await compactChat(this.#chat, this.#model, { reason: "auto", overflowed, signal: this.#signal });
      if (done) ui.notice(`${why}, so older messages were compacted into a summary.`);
      return done;
    } catch (error) {
      this.#failed = true;
      if (!hasCode(error, "cancelled")) ui.notice(`${why}, and compacting failed: ${describeError(error)}`, "warning");
      return false;
    }
  }
}
