import type { Screen } from "../terminal/screen.ts";
import { type Block, spaced } from "./block.ts";

/** For laying the window out anew, and for the expanded view. */
const REMEMBERED_BLOCKS = 2000;

/** The finished blocks. Each is laid out and printed once. */
export class Transcript {
  readonly #screen: Screen;
  #printed: Block[] = [];
  #waiting: Block[] = [];
  #printing: Promise<void> | undefined;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  add(blocks: Block[]): void {
    this.#waiting = this.#waiting.concat(blocks);
    if (!this.#printing) this.#print();
  }

  /** Resolves when all that was added is printed. */
  async settle(): Promise<void> {
    while (this.#printing) await this.#printing;
  }

  /** Takes blocks back, from the window too. What has scrolled out of it cannot be reached. */
  remove(blocks: Block[]): void {
    const gone = new Set(blocks);
    const first = this.#printed.findIndex((block) => gone.has(block));
    const later = first < 0 ? [] : this.#printed.splice(first);
    this.#screen.unprint(later.flatMap((block) => spaced(block, this.#screen.columns, false)).length);
    this.#waiting = [...later, ...this.#waiting].filter((block) => !gone.has(block));
    this.add([]);
  }

  /** Starts again in an empty window. */
  turnPage(): void {
    this.#screen.turnPage();
    this.#printed = [];
    this.#waiting = [];
  }

  /** The last `count` lines. Older blocks are not laid out. */
  tail(width: number, count: number, expanded = false): string[] {
    const parts: string[][] = [];
    let lines = 0;
    for (const block of this.#printed.toReversed()) {
      if (lines >= count) break;
      const part = spaced(block, width, expanded);
      parts.push(part);
      lines += part.length;
    }
    return parts
      .reverse()
      .flat()
      .slice(Math.max(0, lines - count));
  }

  #print(): void {
    const blocked = this.#waiting.findIndex(({ ready }) => ready);
    for (const block of this.#waiting.splice(0, blocked < 0 ? Infinity : blocked)) {
      this.#printed.push(block);
      this.#screen.print(spaced(block, this.#screen.columns, false));
    }
    this.#printed.splice(0, this.#printed.length - REMEMBERED_BLOCKS);
    const [next] = this.#waiting;
    // A block that could not be prepared is still shown, more plainly.
    this.#printing = next?.ready
      ?.catch(() => {})
      .then(() => {
        next.ready = undefined;
        this.#print();
      });
  }
}
