/** A pipe cannot take text back, so it gets a reply this late, by when most failures have shown. */
const PIPE_DELAY_MS = 250;

/** Passes a streamed reply on to stdout, and knows whether an attempt that was then repeated got there. */
export class ReplyStream {
  /** A program that reads stdout has got the start of a cut attempt before the whole answer. */
  garbled = false;
  readonly #write: (text: string) => void;
  readonly #isPipe = !process.stdout.isTTY;
  #held = "";
  #timer: NodeJS.Timeout | undefined;
  #lastWritten = "";

  constructor(write: (text: string) => void) {
    this.#write = write;
  }

  add(delta: string): void {
    this.#held += delta;
    if (this.#isPipe) this.#timer ??= setTimeout(() => this.#flush(), PIPE_DELAY_MS);
    else this.#flush();
  }

  discard(): void {
    this.#held = "";
    this.garbled ||= this.#isPipe && this.#lastWritten !== "";
    this.end();
  }

  /** Leaves the cursor at the start of a line. */
  end(): void {
    this.#flush();
    if (this.#lastWritten && !this.#lastWritten.endsWith("\n")) this.#write("\n");
    this.#lastWritten = "";
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#held) return;
    this.#write(this.#held);
    this.#lastWritten = this.#held;
    this.#held = "";
  }
}
