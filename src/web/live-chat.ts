import { randomUUID } from "node:crypto";
import type { App } from "../app/app.ts";
import { Chat, type ChatEvent, type ChatOptions, type Prompt } from "../app/chat/chat.ts";
import { eventJson } from "../app/chat/json.ts";
import { scopeOfAlways } from "../app/chat/permissions.ts";
import type { Interaction } from "../app/interaction.ts";
import { openSession } from "../app/sessions/resume.ts";
import type { PermissionAnswer, PermissionRequest } from "../core/tool.ts";

/** How long a permission request outlives the last client that could answer it: enough to reload a page. */
const UNATTENDED_MS = 5000;
const OUTPUT_TAIL = 4000;

export type ApiEvent = { type: string } & Record<string, unknown>;

/** Whoever asked for the work under way. */
export interface Client {
  send(event: ApiEvent): void;
  /** Whether it is there to see a permission request. */
  isListening(): boolean;
}

export interface PendingPermission extends PermissionRequest {
  id: string;
  session?: string;
  /** What the answer `always` would cover. */
  always: string;
}

/** What is under way and not yet a commit. */
export interface Activity {
  text: string;
  reasoning: string;
  /** The end of what a running tool has printed. */
  output: string;
  /** Progress, or why a request is being tried again. */
  status?: string;
  permissions: PendingPermission[];
}

/** A command's chat has no run of its own to stop. Where it would stop one, `onStop` can stop the session's. */
class ServedChat extends Chat {
  onStop: (() => Promise<void>) | undefined;

  override async stop(): Promise<void> {
    const { onStop } = this;
    this.onStop = undefined;
    await onStop?.();
    await super.stop();
  }
}

/** A chat whose clients come and go. Its work goes on without them. */
export class LiveChat {
  readonly chat: ServedChat;
  readonly #began: string | undefined;
  readonly #pending = new Map<string, { request: PendingPermission; settle(answer: PermissionAnswer): void }>();
  #draft: Omit<Activity, "permissions"> = { text: "", reasoning: "", output: "" };
  #client: Client | undefined;
  #watchedAt = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #held: Promise<unknown> | undefined;
  #jobs = 0;
  #stopping = new AbortController();
  #closed = false;
  #opened = false;

  constructor(app: App, options: ChatOptions, sessionId: string | undefined) {
    this.#began = sessionId;
    const ui: Interaction = {
      notice: (text, level = "info") => this.#client?.send({ type: "notice", text, level }),
      progress: (text) => {
        this.#draft.status = text;
      },
      dialogs: { permit: (request, signal) => this.#permit(request, signal) },
    };
    this.chat = new ServedChat(app, ui, options);
    this.chat.on((event) => {
      this.#follow(event);
      if (this.#opened) this.#client?.send(eventJson(this.chat, event));
    });
  }

  get busy(): boolean {
    return this.#jobs > 0;
  }

  get sessionId(): string | undefined {
    return this.#opened ? this.chat.session?.id : this.#began;
  }

  /** A command that has gone on to another session still counts for the one that it was given in. */
  isIn(id: string): boolean {
    return id === this.#began || id === this.sessionId;
  }

  /** Runs `work` after what is under way, with its events going to `client` alone. */
  serve<T>(client: Client, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.#jobs++;
    const result = this.#queue
      .then(async () => {
        await this.#held;
        if (!this.#closed) this.#stopping = new AbortController();
        const { chat } = this;
        this.#client = client;
        if (!this.#opened && this.#began) await chat.open(await openSession(chat.app, chat.ui, this.#began));
        this.#opened = true;
        return work(this.#stopping.signal);
      })
      .finally(() => {
        this.#client = undefined;
        this.#jobs--;
      });
    this.#queue = result.catch(() => {});
    return result;
  }

  /** One turn, from wherever any process has left the session. */
  turn(client: Client, prompt: () => Promise<Prompt>): Promise<void> {
    const { chat } = this;
    return this.serve(client, async (signal) => {
      const asked = await prompt();
      if (chat.session) {
        await chat.close();
        chat.session.settle();
        // A command, here or elsewhere, may have recorded another model or agent since.
        chat.chosen = {};
      }
      await chat.send(asked, signal);
    });
  }

  /** Looking counts as being there to answer. */
  watch(): Activity {
    this.#watchedAt = Date.now();
    return { ...this.#draft, permissions: Array.from(this.#pending.values(), ({ request }) => request) };
  }

  /** Whether this chat was waiting for that answer. */
  answer(id: string, answer: PermissionAnswer): boolean {
    const pending = this.#pending.get(id);
    pending?.settle(answer);
    return pending !== undefined;
  }

  /** Stops the work under way. What waits behind it then has its turn. */
  cancel(): Promise<void> {
    this.#stopping.abort();
    return this.chat.stop();
  }

  /** Stops the work under way, and keeps what waits behind it from starting until `done` has settled. */
  interrupt(done: Promise<unknown>): Promise<void> {
    this.#held = Promise.allSettled([this.#held, done]).then(() => {});
    return this.cancel();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.cancel();
    await this.#queue;
    await this.chat.close();
  }

  #follow(event: ChatEvent): void {
    if (event.type === "text" || event.type === "reasoning") this.#draft[event.type] += event.delta;
    else if (event.type === "tool-output") this.#draft.output = (this.#draft.output + event.chunk).slice(-OUTPUT_TAIL);
    else
      this.#draft = { text: "", reasoning: "", output: "", status: event.type === "retry" ? event.reason : undefined };
  }

  #permit(asked: PermissionRequest, signal: AbortSignal): Promise<PermissionAnswer> {
    const request = { ...asked, id: randomUUID(), session: this.sessionId, always: scopeOfAlways(asked) };
    return new Promise((resolve) => {
      const refuse = (): void => settle({ allow: false });
      const settle = (answer: PermissionAnswer): void => {
        clearInterval(attendance);
        signal.removeEventListener("abort", refuse);
        this.#pending.delete(request.id);
        resolve(answer);
      };
      const attendance = setInterval(() => {
        if (this.#client?.isListening()) this.#watchedAt = Date.now();
        if (Date.now() - this.#watchedAt < UNATTENDED_MS) return;
        this.chat.ui.notice(`Denied, as nobody is there to ask: ${asked.action} ${asked.target}.`, "warning");
        settle({ allow: false, reason: "It needs approval, and the user is no longer there to be asked." });
      }, 500);
      if (this.#client?.isListening()) this.#watchedAt = Date.now();
      signal.addEventListener("abort", refuse);
      this.#pending.set(request.id, { request, settle });
      this.#client?.send({ type: "permission", ...request });
    });
  }
}
