import { eastAsianWidth } from "get-east-asian-width";
import { dim, table } from "../style.ts";

const NARROWEST = 20;
/** The rule between columns, with the table's spacing. */
const GUTTER = 5;

/** Texts in columns that together fit `width`, as far as they stay readable. */
export function sideBySide(columns: { heading: string; text: string }[], width: number): string {
  const each = Math.max(NARROWEST, Math.floor((width - 2 - GUTTER * (columns.length - 1)) / columns.length));
  const lines = columns.map(({ heading, text }) => [
    dim(heading),
    ...text.split("\n").flatMap((line) => wrap(line, each)),
  ]);
  const height = Math.max(...lines.map(({ length }) => length));
  return table(Array.from({ length: height }, (_, row) => lines.flatMap((own) => [dim("│"), own[row] ?? ""]).slice(1)));
}

function wrap(line: string, width: number): string[] {
  const rows: string[] = [];
  let row: string[] = [];
  for (const char of line.replaceAll("\t", "  ")) {
    row.push(char);
    if (row.length * 2 <= width || row.reduce((sum, one) => sum + eastAsianWidth(one.codePointAt(0) ?? 0), 0) <= width)
      continue;
    const space = row.lastIndexOf(" ");
    rows.push(row.slice(0, space > 0 ? space : -1).join(""));
    row = row.slice(space > 0 ? space + 1 : -1);
  }
  return [...rows, row.join("")];
}
