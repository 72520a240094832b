import { describeError } from "../core/errors.ts";

/** What could not be read, by session. Damage costs only what it touches, and is reported. */
export class Problems {
  readonly #messages = new Map<string, string>();

  add(session: string, message: string): void {
    if (!this.has(session)) this.#messages.set(session, message);
  }

  has(session: string): boolean {
    return this.#messages.has(session);
  }

  attempt<T>(session: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.add(session, describeError(error));
      return undefined;
    }
  }

  list(): { session: string; message: string }[] {
    return Array.from(this.#messages, ([session, message]) => ({ session, message }));
  }
}
