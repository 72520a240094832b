import type { Key } from "../terminal/keyboard.ts";

export interface Dialog {
  render(width: number, rows: number): string[];
  onKey(key: Key): void;
  /** It takes no text, so the editor stays in view below it and gets what is typed. */
  readonly sharesKeys?: boolean;
}

/** The chat's editor, as a dialog sees it. */
export interface Typing {
  readonly isEmpty: boolean;
  onKey(key: Key): void;
}

export interface DialogHost<T> {
  /** Closes the dialog. Undefined backs out. */
  done(result: T | undefined): void;
  update(): void;
  typing?: Typing;
}
