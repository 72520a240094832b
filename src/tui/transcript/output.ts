import { stripVTControlCharacters } from "node:util";
import { clip, safe, wrap } from "../terminal/lines.ts";
import { dim, type Paint } from "../terminal/theme.ts";
import { leftOut } from "./block.ts";

interface Excerpt {
  /** In lines; all of them, wrapped, when absent. */
  most?: number;
  from?: "start" | "end";
  paint?: Paint;
}

/** A program's output, indented under its heading. Of a line that redrew itself, the last state is shown. */
export function outputLines(text: string, width: number, { most, from = "start", paint = dim }: Excerpt): string[] {
  if (!text.trim()) return [];
  const all = text.trimEnd().split("\n");
  const cleaned = (line: string): string => safe(stripVTControlCharacters(line.trimEnd().split("\r").at(-1) ?? ""));
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  if (most === undefined) return indented(all.flatMap((line) => wrap(cleaned(line), width - 2, paint)));

  const hidden = all.length > most + 1 ? all.length - most : 0;
  const kept = from === "end" ? all.slice(hidden) : all.slice(0, all.length - hidden);
  // One long line, such as an error, may use the room that there is.
  const rowsEach = Math.max(1, Math.floor(most / kept.length));
  const shown = kept
    .flatMap((line) => {
      const rows = wrap(cleaned(line).slice(0, width * (rowsEach + 1)), width - 2);
      return rows.length > rowsEach
        ? [...rows.slice(0, rowsEach - 1), clip(rows.slice(rowsEach - 1).join(" "), width - 2)]
        : rows;
    })
    .map(paint);
  if (hidden === 0) return indented(shown);
  return indented(from === "end" ? [leftOut(hidden, "earlier"), ...shown] : [...shown, leftOut(hidden)]);
}
