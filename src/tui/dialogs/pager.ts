import { isCancel, type Key } from "../terminal/keyboard.ts";
import { dim } from "../terminal/theme.ts";
import { Scroller } from "./scroller.ts";

const FAR = Number.MAX_SAFE_INTEGER;

/** A long text in the whole window, opened at its end. */
export class Pager {
  readonly #text: Scroller;

  constructor(layOut: (width: number) => string[]) {
    this.#text = new Scroller(layOut);
    this.#text.scroll(FAR);
  }

  render(width: number, rows: number, note: string): string[] {
    const lines = this.#text.render(width, rows - 1);
    const padding = Array<string>(Math.max(0, rows - 1 - lines.length)).fill("");
    return [...lines, ...padding, note + dim("Expanded transcript · ↑↓ scroll · esc close")];
  }

  /** Returns whether it stays open. */
  onKey(key: Key): boolean {
    const { name } = key;
    if (name === "up" || name === "down") this.#text.scroll(name === "up" ? -1 : 1);
    else if (name === "home" || name === "end") this.#text.scroll(name === "home" ? -FAR : FAR);
    else if (name === "pageUp" || name === "pageDown" || name === " ") this.#text.page(name === "pageUp" ? -1 : 1);
    return !isCancel(key) && name !== "ctrl+o" && name !== "q";
  }
}
