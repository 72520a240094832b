import type { Revision } from "../../store/rewrite.ts";
import { plainView, replaceInView } from "./view.ts";

export const MASK = "[redacted]";

/** Where a name, subject or preview was cut short, in a plain view. */
const CUT = /(?:\n\[)?\xe2\x80\xa6/g;
const SHORTEST_START = 6;

/** Replaces known secrets however they are escaped, and what is left of one where a text was cut short. */
export class Mask {
  readonly #values: string[];

  /** The values are as in a plain view. */
  constructor(values: string[]) {
    this.#values = [...new Set(values)].filter(Boolean);
  }

  /** The same buffer if it holds none. */
  bytes(data: Buffer): Buffer {
    const ranges = this.#values.length > 0 ? this.#ranges(plainView(data)) : [];
    return ranges.length > 0 ? replaceInView(data, ranges, MASK) : data;
  }

  /** Whether it holds one in full. */
  isIn(data: Buffer): boolean {
    const view = plainView(data);
    return this.#values.some((value) => view.includes(value));
  }

  text(text: string): string {
    const data = Buffer.from(text);
    const masked = this.bytes(data);
    return masked === data ? text : masked.toString();
  }

  revision(): Revision {
    return this.#values.length > 0 ? { text: (text) => this.text(text), bytes: (data) => this.bytes(data) } : {};
  }

  #ranges(view: string): [number, number][] {
    const found: [number, number][] = [];
    const cuts = Array.from(view.matchAll(CUT), ({ index }) => index);
    for (const value of this.#values) {
      for (let at = view.indexOf(value); at >= 0; at = view.indexOf(value, at + value.length)) {
        found.push([at, at + value.length]);
      }
      for (const cut of cuts) {
        const from = Math.max(0, cut - value.length);
        const before = view.slice(from, cut);
        const start = value.slice(0, SHORTEST_START);
        let at = before.indexOf(start);
        while (at >= 0 && !value.startsWith(before.slice(at))) at = before.indexOf(start, at + 1);
        if (at >= 0) found.push([from + at, cut]);
      }
    }
    const ranges: [number, number][] = [];
    for (const [start, end] of found.sort(([a], [b]) => a - b)) {
      const last = ranges.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else ranges.push([start, end]);
    }
    return ranges;
  }
}
