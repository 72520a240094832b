import type { App } from "../app/app.ts";
import type { Chat, Prompt } from "../app/chat/chat.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Settings } from "../core/message.ts";
import type { PermissionAnswer } from "../core/tool.ts";
import type { Session } from "../store/session.ts";
import { type Client, LiveChat, type PendingPermission } from "./live-chat.ts";

/** An idle chat is kept only for its context and its grants; its session is on disk. */
const MOST_IDLE = 8;
const MOST_AT_ONCE = 256;

/** Which session a request means. With neither field, the server's current one. */
export interface Target {
  session?: string;
  new?: boolean;
}

/** The server's chats: one a session for turns, and one for each command while it runs. */
export class Chats {
  readonly app: App;
  /** The chat that started the server. */
  readonly #host: Chat;
  /** Least recently used first. */
  readonly #talking = new Set<LiveChat>();
  readonly #commanding = new Set<LiveChat>();
  /** What a client made current: a session, or a chat that had none yet. */
  #picked: string | LiveChat | undefined;
  #latest: string | undefined;
  #underWay = 0;
  #closed = false;

  constructor(host: Chat) {
    this.app = host.app;
    this.#host = host;
  }

  /** Undefined when the next message starts a session. */
  current(): string | undefined {
    const { store, workspace } = this.app;
    const picked = this.#picked instanceof LiveChat ? this.#picked.chat.session?.id : this.#picked;
    if (this.#picked && !picked) return undefined;
    const kept = [picked, this.#host.session?.id, this.#latest].find((id) => id && store.has(id));
    if (!kept) this.#latest = store.latest(workspace)?.id;
    return kept ?? this.#latest;
  }

  turn(target: Target, client: Client, prompt: (chat: Chat) => Promise<Prompt>): Promise<void> {
    return this.#counted(() => {
      const id = this.#idOf(target);
      const previous = this.#picked;
      const waiting = !id && !target.new && previous instanceof LiveChat && !previous.chat.session;
      const live = waiting ? previous : (this.#talkingIn(id) ?? this.#open(id));
      if (!id) this.#picked = live;
      this.#talking.delete(live);
      this.#talking.add(live);
      return this.#withHost(id, () => live.turn(client, () => prompt(live.chat))).finally(() => {
        // A new session that was refused must not displace the current one.
        if (this.#picked === live && !live.chat.session && !live.busy) this.#picked = previous;
      });
    });
  }

  /**
   * Commands move their chat to other sessions, so each gets its own, and no waiting turn is taken along.
   * One that `interrupts` stops this server's turn in the session, at the point where it would stop a terminal's.
   */
  command<T>(
    target: Target & { yes?: boolean; interrupts?: boolean },
    client: Client,
    work: (chat: Chat, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return this.#counted(async () => {
      const id = this.#idOf(target);
      const live = this.#open(id, target.yes);
      const { chat } = live;
      const before = JSON.stringify(chat.chosen);
      this.#commanding.add(live);
      try {
        const done: Promise<T> = this.#withHost(id, () =>
          live.serve(client, (signal) => {
            if (target.interrupts) chat.onStop = () => this.#interrupt(chat.session, done);
            return work(chat, signal);
          }),
        );
        return await done;
      } finally {
        this.#commanding.delete(live);
        const now = live.sessionId;
        const hasMoved = now !== id || (!now && JSON.stringify(chat.chosen) !== before);
        const isForCurrent = target.session === undefined || !now;
        if (hasMoved && isForCurrent) this.#picked = now ?? this.#open(undefined, false, chat.chosen);
      }
    });
  }

  /** The chats at work in a session. */
  busyIn(id: string): LiveChat[] {
    return this.#all().filter((live) => live.busy && live.isIn(id));
  }

  /** Whether there was anything to stop. */
  async cancel(target: Target): Promise<boolean> {
    const id = this.#idOf(target);
    const busy = id ? this.busyIn(id) : this.#all().filter((live) => live.busy && live === this.#picked);
    await Promise.all(busy.map((live) => live.cancel()));
    return busy.length > 0;
  }

  /** Asking for them counts as being there to answer. */
  waitingPermissions(): PendingPermission[] {
    return this.#all().flatMap((live) => live.watch().permissions);
  }

  answer(id: string, answer: PermissionAnswer): void {
    if (this.#all().some((live) => live.answer(id, answer))) return;
    const hint = "It was answered, or its turn has ended.";
    throw new CoppiceError("not-found", `No permission request ${JSON.stringify(id)} is waiting`, { hint });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#all().map((live) => live.close()));
  }

  async #interrupt(session: Session | undefined, done: Promise<unknown>): Promise<void> {
    const talking = this.#talkingIn(session?.id);
    if (!talking?.busy) return;
    await talking.interrupt(done);
    session?.reload();
  }

  #all(): LiveChat[] {
    return [...this.#talking, ...this.#commanding];
  }

  #idOf({ session, new: isNew }: Target): string | undefined {
    if (isNew && session === undefined) return undefined;
    return session === undefined ? this.current() : this.app.store.find(session);
  }

  #talkingIn(id: string | undefined): LiveChat | undefined {
    return id === undefined ? undefined : [...this.#talking].find((live) => live.isIn(id));
  }

  #open(id: string | undefined, yes = false, chosen?: Settings): LiveChat {
    const { options } = this.#host;
    const waiting = this.#picked instanceof LiveChat && !this.#picked.chat.session ? this.#picked.chat : this.#host;
    const { model, agent } = id ? ({} as Settings) : (chosen ?? waiting.chosen);
    return new LiveChat(this.app, { ...options, model, agent, yes: yes || options.yes }, id);
  }

  /** A terminal that ran `/web` goes along with what is done to its session, or its next prompt would start a branch. */
  async #withHost<T>(id: string | undefined, work: () => Promise<T>): Promise<T> {
    const host = this.#host;
    const { store } = this.app;
    const place = (session?: Session): string => `${session?.id} ${session?.branch} ${session?.head}`;
    const before = place(host.session);
    const isLevel = id !== undefined && id === host.session?.id && before === place(store.open(id));
    try {
      return await work();
    } finally {
      const hasStayed = isLevel && !host.running && place(host.session) === before;
      if (hasStayed && store.has(id) && place(store.open(id)) !== before)
        await host.move((session) => session.settle());
    }
  }

  async #counted<T>(work: () => Promise<T>): Promise<T> {
    if (this.#closed) throw new CoppiceError("cancelled", "The server is stopping", { hint: "Nothing was done." });
    if (this.#underWay >= MOST_AT_ONCE) {
      const hint = "Try again when some have ended.";
      throw new CoppiceError("conflict", `${MOST_AT_ONCE} turns and commands are under way already`, { hint });
    }
    this.#underWay++;
    try {
      return await work();
    } finally {
      this.#underWay--;
      this.#dropIdle();
    }
  }

  #dropIdle(): void {
    for (const live of [...this.#talking].filter(({ busy }) => !busy).slice(0, -MOST_IDLE)) {
      // One that holds a reply which the disk refused stays, to save it later.
      live.chat.close().then(
        () => live.busy || this.#talking.delete(live),
        () => {},
      );
    }
  }
}
