import { isCancel, type Key } from "../terminal/keyboard.ts";
import { hang, keyHints, rule, wrap } from "../terminal/lines.ts";
import { bold, cyan, dim, plain, yellow } from "../terminal/theme.ts";
import type { Dialog, DialogHost } from "./dialog.ts";
import { Scroller } from "./scroller.ts";

/** A letter that another follows sooner than this began a word, and was no answer. */
const WORD_GAP_MS = 600;

export interface Answer<T> {
  value: T;
  letter: string;
  label: string;
  /** Its letter only selects it. */
  needsEnter?: boolean;
}

export interface QuestionSpec<T> {
  title: string;
  detail(width: number): string[];
  answers: Answer<T>[];
  selected: number;
  onEscape: string;
}

/** A question with a few fixed answers. While the editor holds text, keys are the editor's until an arrow is pressed. */
export class Question<T> implements Dialog {
  readonly sharesKeys = true;
  readonly #spec: QuestionSpec<T>;
  readonly #host: DialogHost<T>;
  readonly #detail: Scroller;
  #selected: number;
  #arrowed = false;
  #held: { key: Key; timer?: NodeJS.Timeout } | undefined;

  constructor(spec: QuestionSpec<T>, host: DialogHost<T>) {
    this.#spec = spec;
    this.#host = host;
    this.#detail = new Scroller(spec.detail);
    this.#selected = spec.selected;
  }

  get #isTyping(): boolean {
    return this.#host.typing?.isEmpty === false && !this.#arrowed;
  }

  render(width: number, rows: number): string[] {
    const { title, answers, onEscape } = this.#spec;
    const head = [yellow(rule(width)), ...wrap(title, width, bold)];
    const options = answers.flatMap(({ letter, label }, at) => {
      const isSelected = at === this.#selected && !this.#isTyping;
      return hang(`${isSelected ? cyan("›") : " "} ${dim(letter)}  `, label, width, isSelected ? cyan : plain);
    });
    const hints = this.#isTyping ? ["typing goes to the editor", "↑↓ to answer"] : ["↑↓ select", "enter answer"];
    const foot = ["", ...options, ...keyHints([...hints, `esc ${onEscape}`], width)];
    return [...head, ...this.#detail.render(width, Math.max(2, rows - head.length - foot.length)), ...foot];
  }

  onKey(key: Key): void {
    const { answers } = this.#spec;
    const held = this.#held;
    clearTimeout(held?.timer);
    this.#held = undefined;
    if (isCancel(key)) this.#host.done(undefined);
    else if (key.name === "pageUp" || key.name === "pageDown") this.#detail.page(key.name === "pageUp" ? -1 : 1);
    else if (key.name === "up" || key.name === "down") {
      const step = this.#isTyping ? 0 : key.name === "up" ? -1 : 1;
      this.#selected = (this.#selected + step + answers.length) % answers.length;
      this.#arrowed = true;
    } else if (key.name === "enter" && !this.#isTyping) this.#answer();
    else if (held || this.#isTyping || !this.#hold(key)) this.#passOn(held ? [held.key, key] : [key]);
  }

  #hold(key: Key): boolean {
    const at = this.#spec.answers.findIndex(({ letter }) => letter === key.name.toLowerCase());
    if (at < 0) return false;
    this.#selected = at;
    const answersAlone = !this.#spec.answers[at]?.needsEnter;
    if (this.#host.typing) {
      this.#held = { key, timer: answersAlone ? setTimeout(() => this.#answer(), WORD_GAP_MS).unref() : undefined };
    } else if (answersAlone) this.#answer();
    return true;
  }

  #passOn(keys: Key[]): void {
    if (!this.#host.typing) return;
    for (const key of keys) this.#host.typing.onKey(key);
    this.#selected = this.#spec.selected;
    this.#arrowed = false;
  }

  #answer(): void {
    this.#host.done(this.#spec.answers[this.#selected]?.value);
  }
}
