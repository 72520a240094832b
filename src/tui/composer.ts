import type { App } from "../app/app.ts";
import type { Prompt } from "../app/chat/chat.ts";
import { promptHistory, rememberPrompt } from "../app/chat/prompt-history.ts";
import { oneLine, printable } from "../core/text.ts";
import type { Completion } from "./completion.ts";
import type { Typing } from "./dialogs/dialog.ts";
import { type Key, pasteOf } from "./terminal/keyboard.ts";
import { withCursor } from "./terminal/lines.ts";
import type { Screen } from "./terminal/screen.ts";
import { cyan, dim, yellow } from "./terminal/theme.ts";
import { type AutocompleteProvider, createEditor, type Editor, NARROWEST } from "./terminal/toolkit.ts";

/** The editor turns tabs into spaces, which would spoil a pasted Makefile. It holds this noncharacter instead. */
const TAB = "\ufde0";
/** A longer text is held as a paste marker, and left out of the history: the editor lays out all it has at each key. */
const LONGEST_SHOWN = 10_000;
const WORD = /(?<=^|\s)(?:@"[^"]*|\S*)$/;

/** Where prompts are written: the editor, with history, completion and a draft's attachments. */
export class Composer implements Typing {
  readonly #app: App;
  readonly #editor: Editor;
  #carried: Omit<Prompt, "text"> = {};
  #completion: Promise<Completion> | undefined;
  /** The text for which Enter takes the selected suggestion, instead of sending. */
  #completable: string | undefined;

  constructor(app: App, screen: Screen, onSubmit: (draft: Prompt) => void) {
    this.#app = app;
    const selectList = { selectedPrefix: cyan, selectedText: cyan, description: dim, scrollInfo: dim, noMatch: dim };
    this.#editor = createEditor(screen, { borderColor: dim, selectList });
    this.#editor.setAutocompleteProvider(this.#provider());
    for (const text of promptHistory(app)) this.#editor.addToHistory(forEditor(text));
    this.#editor.onSubmit = (typed) => {
      const text = typed.replaceAll(TAB, "\t");
      onSubmit({ ...this.#carried, text });
      if (!text || text.length > LONGEST_SHOWN) return;
      this.#editor.addToHistory(typed);
      rememberPrompt(app, text);
    };
  }

  get isEmpty(): boolean {
    return this.#editor.getText() === "";
  }

  get isCompleting(): boolean {
    return this.#editor.isShowingAutocomplete();
  }

  /** Ctrl-- brings the text back. */
  clear(): void {
    this.#editor.setText("");
    this.dropAttachments();
  }

  dropAttachments(): void {
    this.#carried = {};
  }

  /** Puts prompts before what is being typed, with their attachments. */
  offer(prompts: Prompt[]): void {
    if (prompts.length === 0) return;
    const texts = prompts.map(({ text, agent }) => forEditor(agent ? `@${agent} ${text}` : text));
    const text = [...texts, this.#editor.getExpandedText()].filter(Boolean).join("\n\n");
    this.#editor.setText(text.length > LONGEST_SHOWN ? "" : text);
    if (text.length > LONGEST_SHOWN) this.#editor.handleInput(pasteOf(text).data);
    const all = [...prompts, this.#carried];
    this.#carried = {
      attachments: all.flatMap(({ attachments }) => attachments ?? []),
      seen: all.flatMap(({ seen }) => seen ?? []),
    };
  }

  onKey(key: Key): void {
    const editor = this.#editor;
    if (key.name === "backspace" && this.isEmpty) this.dropAttachments();
    if (this.isCompleting && (key.name === "up" || key.name === "down")) this.#completable = editor.getText();
    // Suggestions lag behind fast typing. Those for an earlier text must not swallow or alter what is sent.
    if (this.isCompleting && key.name === "enter" && this.#completable !== editor.getText()) editor.handleInput("\x1b");
    editor.handleInput(key.pasted === undefined ? key.data : pasteOf(forEditor(key.pasted)).data);
  }

  render(width: number): string[] {
    this.#editor.borderColor = this.#editor.getText().startsWith("!") ? yellow : dim;
    const lines = this.#editor.render(Math.max(width, NARROWEST));
    const names = this.#carried.attachments?.map(({ name }) => oneLine(name, 100)).join(", ");
    return [
      ...(names ? [dim(`Attached: ${names} (ctrl+c drops)`)] : []),
      ...lines.map((line) =>
        withCursor(line)
          .replaceAll(TAB, dim("⇥"))
          .replace(/\x1b\[(?:22|39)m\x1b\[(?:2|33)m(?=─)/g, ""),
      ),
    ];
  }

  #provider(): AutocompleteProvider {
    const wordAt = (line = "", column: number): string =>
      WORD.exec(line.slice(Math.max(0, column - 500), column))?.[0] ?? "";
    return {
      getSuggestions: async (lines, row, column, { force }) => {
        const text = lines.join("\n");
        const word = wordAt(lines[row], column);
        if (!force && !/^[/@]/.test(word)) return null;
        const isFirst = row === 0 && text.slice(0, column).trimStart() === word;
        this.#completion ??= import("./completion.ts").then(({ Completion }) => new Completion(this.#app));
        // What keeps a list from being made is reported when the prompt is sent.
        const items = await this.#completion.then((source) => source.suggest(word, isFirst)).catch(() => []);
        this.#completable = items.some(({ value }) => value === word) ? undefined : text;
        return { items, prefix: word };
      },
      applyCompletion(lines, row, column, { value }) {
        const line = lines[row] ?? "";
        const start = `${line.slice(0, column - wordAt(line, column).length)}${value} `;
        return {
          lines: lines.with(row, start + line.slice(column).trimStart()),
          cursorLine: row,
          cursorCol: start.length,
        };
      },
    };
  }
}

function forEditor(text: string): string {
  return printable(text.replace(/\r\n?/g, "\n")).replaceAll("\t", TAB);
}
