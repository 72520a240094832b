import { dim } from "../terminal/theme.ts";

/** A window on a text that may be longer than the screen. */
export class Scroller {
  readonly #layOut: (width: number) => string[];
  #laidOut: { width: number; lines: string[] } | undefined;
  #top = 0;
  #height = 1;

  constructor(layOut: (width: number) => string[]) {
    this.#layOut = layOut;
  }

  scroll(lines: number): void {
    this.#top = Math.max(0, this.#top + lines);
  }

  page(pages: number): void {
    this.scroll(pages * this.#height);
  }

  /** At most `rows` lines. If some are out of view, the last one says so. */
  render(width: number, rows: number): string[] {
    if (this.#laidOut?.width !== width) this.#laidOut = { width, lines: this.#layOut(width) };
    const { lines } = this.#laidOut;
    if (lines.length <= rows) return lines;
    this.#height = Math.max(1, rows - 1);
    this.#top = Math.min(this.#top, lines.length - this.#height);
    const end = this.#top + this.#height;
    const position = `lines ${this.#top + 1}-${end} of ${lines.length} · pgup/pgdn scroll`;
    return [...lines.slice(this.#top, end), dim(position)];
  }
}
