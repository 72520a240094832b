import type { Key } from "../terminal/keyboard.ts";
import type { Dialog, DialogHost, Typing } from "./dialog.ts";

/** A dialog does not open under the fingers of someone who is typing. */
const PAUSE_MS = 400;

interface ShowOptions {
  signal?: AbortSignal;
  /** No key of the user's led to it, so it waits for a pause even if the editor is empty. */
  unasked?: boolean;
  /** It continues the dialog that just closed, so it goes before those that wait. */
  followsUp?: boolean;
}

interface Waiting extends ShowOptions {
  dialog: Dialog;
  cancel(): void;
}

/** Shows dialogs one at a time, in the order they were asked for. */
export class DialogQueue {
  readonly #update: () => void;
  readonly #typing: Typing | undefined;
  #waiting: Waiting[] = [];
  #open: Waiting | undefined;
  #lastKeyAt = -Infinity;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(update: () => void, typing?: Typing) {
    this.#update = update;
    this.#typing = typing;
  }

  get current(): Dialog | undefined {
    return this.#open?.dialog;
  }

  get isWaiting(): boolean {
    return this.#open !== undefined || this.#waiting.length > 0;
  }

  show<T>(create: (host: DialogHost<T>) => Dialog, options: ShowOptions = {}): Promise<T | undefined> {
    const { signal } = options;
    if (this.#closed || signal?.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const done = (result: T | undefined): void => {
        signal?.removeEventListener("abort", item.cancel);
        this.#waiting = this.#waiting.filter((other) => other !== item);
        if (this.#open === item) this.#open = undefined;
        resolve(result);
        this.#advanceIn(0);
        this.#update();
      };
      const dialog = create({ done, update: this.#update, typing: this.#typing });
      const item: Waiting = { ...options, dialog, cancel: () => done(undefined) };
      signal?.addEventListener("abort", item.cancel);
      if (options.followsUp) this.#waiting.unshift(item);
      else this.#waiting.push(item);
      this.#advance();
    });
  }

  /** Every key comes by here. Returns whether a dialog took it. */
  onKey(key: Key): boolean {
    this.#lastKeyAt = performance.now();
    const { current } = this;
    current?.onKey(key);
    return current !== undefined;
  }

  /** Backs out of every dialog, and of any that is asked for later. */
  close(): void {
    this.#closed = true;
    for (const item of [this.#open, ...this.#waiting]) item?.cancel();
    clearTimeout(this.#timer);
  }

  #advance(): void {
    const [next] = this.#waiting;
    if (this.#open || !next) return;
    const needsPause = !next.followsUp && (next.unasked || this.#typing?.isEmpty === false);
    const wait = needsPause ? this.#lastKeyAt + PAUSE_MS - performance.now() : 0;
    if (wait > 0) this.#advanceIn(wait);
    else this.#open = this.#waiting.shift();
    this.#update();
  }

  #advanceIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#advance(), ms);
  }
}
