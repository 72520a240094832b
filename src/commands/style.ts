import { eastAsianWidth } from "get-east-asian-width";
import { printable } from "../core/text.ts";

/** Styles are marked with Unicode's noncharacters, so rendered text can be made safe as a whole and then coloured. */
const MARKS = /[\ufdd0-\ufddf]/g;
const FIRST_MARK = 0xfdd0;
const CODES = [1, 2, 22, 31, 32, 33, 36, 39];

function style(on: number, off: number): (text: string) => string {
  const mark = (code: number): string => String.fromCharCode(FIRST_MARK + CODES.indexOf(code));
  return (text) => text && mark(on) + text + mark(off);
}

export const bold: (text: string) => string = style(1, 22);
export const dim: (text: string) => string = style(2, 22);
export const red: (text: string) => string = style(31, 39);
export const green: (text: string) => string = style(32, 39);
export const yellow: (text: string) => string = style(33, 39);
export const cyan: (text: string) => string = style(36, 39);

/** Rendered text as it may be shown: its only escape codes are our own colours. */
export function forTerminal(rendered: string, colour: boolean): string {
  if (!colour) return printable(rendered).replace(MARKS, "");
  return printable(rendered).replace(MARKS, (mark) => {
    const code = CODES[mark.charCodeAt(0) - FIRST_MARK];
    return code ? `\x1b[${code}m` : "";
  });
}

export function colourDiff(diff: string): string {
  return diff.replace(/^(?:diff |--- |\+\+\+ |[-+@]).*/gm, (line) => {
    if (/^(diff|---|\+\+\+) /.test(line)) return bold(line);
    return line.startsWith("+") ? green(line) : line.startsWith("-") ? red(line) : cyan(line);
  });
}

/** Aligns cells in columns. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  const measured = rows.map((row) =>
    row.map((cell, at) => {
      const own = width(cell);
      widths[at] = Math.max(widths[at] ?? 0, own);
      return { cell, own };
    }),
  );
  const padded = ({ cell, own }: { cell: string; own: number }, at: number): string =>
    cell + " ".repeat((widths[at] ?? 0) - own);
  return measured.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}

/** Nothing below U+1100, and no punctuation such as `…`, is wide. */
function width(cell: string): number {
  const shown = cell.replace(MARKS, "");
  if (!/[\u1100-\u2000\u2100-\uffff]/.test(shown)) return shown.length;
  let columns = 0;
  for (const char of shown) columns += eastAsianWidth(char.codePointAt(0) ?? 0);
  return columns;
}
