import { CoppiceError } from "../core/errors.ts";

const SLICE_MS = 15;

/** Lets long synchronous work share the event loop, so that keys and signals are heard. */
export class Pace {
  readonly #signal: AbortSignal | undefined;
  #since = Date.now();

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  get due(): boolean {
    return Date.now() - this.#since > SLICE_MS || this.#signal?.aborted === true;
  }

  /** Rejects with `cancelled` once the signal has aborted. */
  async pause(): Promise<void> {
    await new Promise(setImmediate);
    this.#since = Date.now();
    if (this.#signal?.aborted) throw new CoppiceError("cancelled", "Cancelled");
  }
}
