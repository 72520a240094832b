import { forTerminal } from "../../commands/style.ts";
import { printable } from "../../core/text.ts";
import { dim, type Paint, plain } from "./theme.ts";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "./toolkit.ts";

/** Where in a frame the terminal's cursor goes. */
export const CURSOR = "\x1b_cursor\x07";

const LONGEST_WORD = 400;

/** Foreign text, fit to be styled and shown. */
export function safe(text: string): string {
  return printable(text).replaceAll("\t", "    ");
}

/** What a command rendered: safe, with the colours that it asked for. */
export function styled(rendered: string): string {
  return forTerminal(rendered, true).replaceAll("\t", "    ");
}

export function clip(line: string, width: number): string {
  return line.length * 2 <= width || visibleWidth(line) <= width ? line : truncateToWidth(line, width, "…");
}

export function wrap(text: string, width: number, paint: Paint = plain): string[] {
  const columns = Math.max(width, 2);
  // Measuring a word takes time by the square of its length, so a minified file is first cut every few rows.
  const longWord = new RegExp(`[^ \\n\x1b]{${columns * Math.ceil(LONGEST_WORD / columns)}}(?=\\S)`, "gu");
  return wrapTextWithAnsi(text.length > LONGEST_WORD ? text.replace(longWord, "$&\n") : text, columns).map(paint);
}

/** Wraps `text` beside a marker, which only the first line has. */
export function hang(marker: string, text: string, width: number, paint: Paint = plain): string[] {
  const indent = " ".repeat(visibleWidth(marker));
  return wrap(text, width - indent.length, paint).map((line, at) => (at === 0 ? marker : indent) + line);
}

/** Items in a row, with as many rows as it takes to part none of them. */
export function flow(items: (string | false | undefined)[], width: number): string[] {
  const rows: string[] = [];
  for (const item of items) {
    if (!item) continue;
    const joined = `${rows.at(-1)}${dim(" · ")}${item}`;
    if (rows.length > 0 && visibleWidth(joined) <= width) rows[rows.length - 1] = joined;
    else rows.push(item);
  }
  return rows;
}

export function keyHints(hints: (string | false | undefined)[], width: number): string[] {
  return flow(
    hints.map((hint) => hint && dim(hint)),
    width,
  );
}

export function rule(width: number, title = ""): string {
  const start = title && clip(`── ${title} `, width);
  return start + "─".repeat(Math.max(0, width - visibleWidth(start)));
}

/** Components draw their cursor in reverse video. The terminal's own serves input methods and needs no styles. */
export function withCursor(line: string): string {
  return line.replace("\x1b[7m", CURSOR);
}
