import { isCancel, type Key, keyOf, pasteOf } from "../terminal/keyboard.ts";
import { CURSOR, keyHints, rule, safe, withCursor, wrap } from "../terminal/lines.ts";
import { bold, cyan } from "../terminal/theme.ts";
import { Input, NARROWEST } from "../terminal/toolkit.ts";
import type { Dialog, DialogHost } from "./dialog.ts";

/** One line of editable text. */
export class Field {
  readonly #input = new Input();

  get value(): string {
    return this.#input.getValue();
  }

  clear(): void {
    this.#input.setValue("");
  }

  onKey(key: Key): void {
    this.#input.handleInput(
      key.pasted === undefined ? key.data : pasteOf(safe(key.pasted.replace(/[\r\n]+/g, " ").trim())).data,
    );
  }

  render(marker: string, width: number): string {
    const [line = ""] = this.#input.render(Math.max(width, NARROWEST));
    return `${cyan(marker)}${withCursor(line.slice(1))}`;
  }
}

export interface TextInputSpec {
  question: string;
  initial?: string;
  secret?: boolean;
}

export class TextInput implements Dialog {
  readonly #spec: TextInputSpec;
  readonly #host: DialogHost<string>;
  readonly #field = new Field();

  constructor(spec: TextInputSpec, host: DialogHost<string>) {
    this.#spec = spec;
    this.#host = host;
    if (spec.initial) this.#field.onKey(keyOf(safe(spec.initial).replaceAll("\n", " ")));
  }

  render(width: number): string[] {
    const dots = Math.max(0, Math.min(this.#field.value.length, width - 3));
    return [
      cyan(rule(width)),
      ...wrap(safe(this.#spec.question), width, bold),
      this.#spec.secret ? `${cyan("›")} ${"•".repeat(dots)}${CURSOR}` : this.#field.render("›", width),
      ...keyHints(["enter accept", "esc cancel"], width),
    ];
  }

  onKey(key: Key): void {
    if (isCancel(key)) this.#host.done(undefined);
    else if (key.name === "enter") this.#host.done(this.#field.value);
    else this.#field.onKey(key);
  }
}
