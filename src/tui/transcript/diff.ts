import { hang, safe, wrap } from "../terminal/lines.ts";
import { dim, green, plain, red } from "../terminal/theme.ts";

/** The diff of one file, with line numbers in place of its headers. Laying out stops after `most` lines. */
export function diffLines(diff: string, width: number, most = Infinity): string[] {
  const lines: string[] = [];
  let numbers: { old: number; next: number } | undefined;
  for (const line of safe(diff).replace(/\n$/, "").split("\n")) {
    if (lines.length >= most) break;
    const [, old, next] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
    if (old) {
      if (numbers) lines.push(dim("   ⋮"));
      numbers = { old: Number(old), next: Number(next) };
    } else if (numbers && /^[-+ ]/.test(line)) {
      const sign = line.charAt(0);
      const paint = sign === "+" ? green : sign === "-" ? red : plain;
      const gutter = `${dim(String(sign === "-" ? numbers.old : numbers.next).padStart(4))} ${paint(sign)} `;
      for (const row of hang(gutter, line.slice(1, 1 + most * width), width, paint)) lines.push(row);
      if (sign !== "+") numbers.old++;
      if (sign !== "-") numbers.next++;
    } else if (!/^(diff |--- |\+\+\+ |new file mode 100644)/.test(line)) lines.push(...wrap(line, width, dim));
  }
  return lines.slice(0, most);
}

export function diffCounts(diff: string): string {
  const hunks = diff.slice(Math.max(0, diff.indexOf("\n@@ ")));
  const count = (pattern: RegExp): number => hunks.match(pattern)?.length ?? 0;
  return `${green(`+${count(/\n\+/g)}`)} ${red(`-${count(/\n-/g)}`)}`;
}
