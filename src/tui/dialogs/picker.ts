import type { Choice, Picked, Picker } from "../../app/interaction.ts";
import { describeError } from "../../core/errors.ts";
import type { Key } from "../terminal/keyboard.ts";
import { keyHints, rule, safe, styled, wrap } from "../terminal/lines.ts";
import { bold, cyan, dim, red, yellow } from "../terminal/theme.ts";
import type { Dialog, DialogHost } from "./dialog.ts";
import { type Row, renderRow, unfoldedRows, wordFilter } from "./picker-rows.ts";
import { Field } from "./text-input.ts";

const MOST_ROWS = 20;

type Action = NonNullable<Picker<unknown>["keys"]>[number];

/** A list to pick from. Drawing and moving cost the same whatever its length. */
export class PickerDialog<T> implements Dialog {
  readonly #picker: Picker<T>;
  readonly #host: DialogHost<Picked<T>>;
  readonly #actions: Action[];
  readonly #search: (words: string[]) => Choice<T>[];
  readonly #unfolded = new Set<Choice<T>>();
  readonly #query = new Field();
  /** Whether letters go to the filter. */
  #filtering: boolean;
  #choices: Choice<T>[] = [];
  #rows: Row<T>[] = [];
  #selected = 0;
  #top: number | undefined;
  #height = MOST_ROWS;
  #pressedOnce: Action | undefined;
  /** The picker's own filter, while it runs. */
  #searching: Promise<void> | undefined;
  #failure: string | undefined;

  constructor(picker: Picker<T>, host: DialogHost<Picked<T>>) {
    this.#picker = picker;
    this.#host = host;
    this.#actions = picker.keys ?? [];
    this.#filtering = this.#actions.length === 0;
    this.#search = wordFilter(picker.choices);
    this.#show(picker.choices, picker.selected);
  }

  get #words(): string[] {
    return this.#query.value.toLowerCase().split(/\s+/).filter(Boolean);
  }

  render(width: number, rows: number): string[] {
    const count = this.#rows.length;
    const position = this.#searching ? "searching…" : count > 0 ? `${this.#selected + 1}/${count}` : "";
    const head = [cyan(rule(width)), ...wrap(`${bold(styled(this.#picker.title))}  ${dim(position)}`, width)];
    if (this.#filtering) head.push(this.#query.render("/", width));
    else if (this.#query.value) head.push(dim(`/ ${this.#query.value}`));
    const foot = this.#pressedOnce
      ? [yellow(`Press ${this.#pressedOnce.key} again to ${this.#pressedOnce.label}`)]
      : keyHints(this.#hints(), width);

    const height = Math.max(1, Math.min(MOST_ROWS, rows - head.length - foot.length));
    const wanted = this.#top ?? this.#selected - Math.floor(height / 2);
    const top = Math.max(0, this.#selected - height + 1, Math.min(wanted, this.#selected, count - height));
    this.#top = top;
    this.#height = height;
    const words = this.#words;
    const list = this.#rows
      .slice(top, top + height)
      .map((row, at) => renderRow(row, top + at === this.#selected, words, width));
    const nothing = words.length > 0 ? "Nothing matches" : (this.#picker.empty ?? "There is nothing here");
    const note = this.#failure ? red(safe(this.#failure)) : dim(styled(nothing));
    return [...head, ...(count > 0 ? list : wrap(note, width)), ...foot];
  }

  onKey(key: Key): void {
    const pressedOnce = this.#pressedOnce;
    this.#pressedOnce = undefined;
    const action =
      this.#filtering && key.isText
        ? undefined
        : this.#actions.find(({ key: name }) => name === key.name || (name === "space" && key.name === " "));
    if (action?.twice && pressedOnce !== action) this.#pressedOnce = action;
    else if (action) this.#pick(action.key);
    else if (key.name === "enter") this.#pick("enter");
    else if (key.name === "ctrl+c") this.#host.done(undefined);
    else if (key.name === "escape") pressedOnce || this.#back();
    else if (this.#move(key.name) || this.#fold(key.name)) return;
    else if (key.name === "/" && !(this.#filtering && this.#query.value)) this.#filtering = true;
    else if (this.#filtering) this.#changeQuery(() => this.#query.onKey(key));
  }

  #hints(): (string | false)[] {
    const row = this.#rows[this.#selected];
    const hasActions = this.#actions.length > 0;
    const usable = this.#actions.filter(({ key }) => !this.#filtering || key.length > 1);
    return [
      "↑↓ move",
      "enter pick",
      ...usable.map(({ key, label, twice }) => `${twice ? `${key} ${key}` : key} ${label}`),
      row?.choice.folded ? "→ unfold" : row?.parent !== undefined && "← fold",
      this.#filtering ? "type to filter" : "/ filter",
      hasActions && this.#filtering
        ? "esc back to the keys"
        : hasActions && this.#query.value
          ? "esc clear filter"
          : "esc close",
    ];
  }

  /** With actions, Esc first leaves the filter in force, so that they can be used on what it found. */
  #back(): void {
    if (this.#actions.length === 0) this.#host.done(undefined);
    else if (this.#filtering) this.#filtering = false;
    else if (this.#query.value) this.#changeQuery(() => this.#query.clear());
    else this.#host.done(undefined);
  }

  /** A pick is of what the typed filter finds, not of the rows that it is about to replace. */
  #pick(key: string): void {
    const row = this.#rows[this.#selected];
    if (this.#searching) void this.#searching.then(() => this.#pick(key));
    else if (row || key !== "enter") this.#host.done({ value: row?.choice.value, key });
  }

  #move(name: string): boolean {
    const steps = new Map([
      ["up", -1],
      ["ctrl+p", -1],
      ["down", 1],
      ["ctrl+n", 1],
      ["pageUp", -this.#height],
      ["pageDown", this.#height],
      ["home", -Infinity],
      ["end", Infinity],
    ]);
    const step = steps.get(name);
    if (step !== undefined) this.#select(this.#selected + step);
    return step !== undefined;
  }

  #select(index: number): void {
    this.#selected = Math.max(0, Math.min(index, this.#rows.length - 1));
  }

  #fold(name: string): boolean {
    const { choice, parent } = this.#rows[this.#selected] ?? {};
    const opens = choice?.folded?.length && (name === "right" || name === "tab");
    if (opens) this.#unfolded.add(choice);
    else if (parent && (name === "left" || name === "tab")) this.#unfolded.delete(parent);
    else return false;
    this.#rows = unfoldedRows(this.#choices, this.#unfolded);
    if (!opens) this.#select(this.#rows.findIndex((row) => row.choice === parent));
    return true;
  }

  #changeQuery(change: () => void): void {
    const before = this.#query.value.trim();
    change();
    if (this.#query.value.trim() === before) return;
    const { filter, choices, selected } = this.#picker;
    if (filter) this.#searching ??= this.#askFilter();
    else if (this.#words.length > 0) this.#show(this.#search(this.#words));
    else this.#show(choices, selected);
  }

  /** One search at a time. What is typed meanwhile is searched for next, and stale results are never shown. */
  async #askFilter(): Promise<void> {
    let query: string;
    let found: Choice<T>[];
    do {
      await new Promise((resolve) => setImmediate(resolve));
      query = this.#query.value.trim();
      this.#failure = undefined;
      try {
        found = (await this.#picker.filter?.(query)) ?? [];
      } catch (error) {
        this.#failure = describeError(error);
        found = [];
      }
    } while (query !== this.#query.value.trim());
    this.#searching = undefined;
    this.#show(found);
    this.#host.update();
  }

  #show(choices: Choice<T>[], selected = 0): void {
    this.#unfolded.clear();
    this.#choices = choices;
    this.#rows = choices.map((choice) => ({ choice }));
    this.#top = undefined;
    this.#select(selected);
  }
}
