import type { Chat } from "../app/chat/chat.ts";
import { type ChatStatus, chatStatus } from "../app/chat/chat-view.ts";
import { resumeModelChoice } from "../app/chat/settings.ts";
import { formatDuration, formatTokens } from "../commands/quantities.ts";
import { oneLine } from "../core/text.ts";
import { flow } from "./terminal/lines.ts";
import { dim, yellow } from "./terminal/theme.ts";

const NEARLY_FULL = 0.7;

/** Session, branch, model, agent, turn time and context used. Drawing it reads nothing. */
export class Footer {
  readonly #chat: Chat;
  readonly #update: () => void;
  readonly #windows = new Map<string, number>();
  #status: ChatStatus | undefined;
  #turn: { started: number; ended?: number } | undefined;
  #refreshing: NodeJS.Immediate | undefined;

  constructor(chat: Chat, update: () => void) {
    this.#chat = chat;
    this.#update = update;
    chat.on(({ type }) => {
      if (type === "turn-start") this.#turn = { started: performance.now() };
      else if (type === "turn-end") this.endTurn();
      else if (type === "moved") this.#turn = undefined;
      if (type === "entry" || type === "moved") this.refresh();
    });
  }

  endTurn(): void {
    if (this.#turn) this.#turn.ended ??= performance.now();
  }

  /** A fault in the config or the session is reported by whatever needs it; the footer just stays as it was. */
  refresh(): void {
    this.#refreshing ??= setImmediate(() => {
      this.#refreshing = undefined;
      this.#read().catch(() => {});
    });
  }

  render(width: number): string[] {
    if (!this.#status) return [""];
    const { name, branch, model, agent, tokens } = this.#status;
    const turn = this.#turn && formatDuration((this.#turn.ended ?? performance.now()) - this.#turn.started);
    const window = this.#windows.get(model ?? "");
    const share = window
      ? `${Math.round((100 * tokens) / window)}% of ${formatTokens(window)}`
      : `${formatTokens(tokens)} tokens`;
    const facts = [
      oneLine(name ?? "new session", Math.max(16, Math.floor(width / 4))),
      branch,
      model ?? "no model",
      agent,
      turn,
    ];
    return flow(
      [
        ...facts.map((fact) => fact && dim(oneLine(fact, 200))),
        tokens > 0 && (window && tokens > window * NEARLY_FULL ? yellow : dim)(share),
        !this.#chat.app.saves && yellow("not saved"),
      ],
      width,
    );
  }

  async #read(): Promise<void> {
    await resumeModelChoice(this.#chat);
    // Until a turn has loaded the context, reading it could keep the first keys waiting.
    this.#status = await chatStatus(this.#chat, this.#turn === undefined);
    this.#update();
    const { model, tokens } = this.#status;
    if (!model || tokens === 0 || this.#windows.has(model)) return;
    const { namedModel } = await import("../app/chat/models.ts");
    const window = await (await namedModel(this.#chat.app, model)).contextWindow();
    if (window) this.#windows.set(model, window);
    this.#update();
  }
}
