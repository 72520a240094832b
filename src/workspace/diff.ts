import { structuredPatch } from "diff";
import { type FileChange, type FileContent, type FileMode, sameContent } from "../core/files.ts";
import { isBinary } from "./files.ts";

const GIT_MODES: Record<FileMode, string> = { file: "100644", executable: "100755", symlink: "120000" };
const CONTEXT = 3;
/** Bounds the search for the shortest diff. Past it, the differing lines are shown as one replaced block. */
const MAX_EDITS = 1000;

export function quotePath(path: string): string {
  const escaped = path
    .replace(/["\\]/g, "\\$&")
    .replace(/[\0-\x1f\x7f]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === path ? path : `"${escaped}"`;
}

/** One character a byte, so that bytes which are not UTF-8 still compare as different. */
function linesOf(content: FileContent | null): string[] {
  return content?.data.length
    ? Buffer.from(content.data)
        .toString("latin1")
        .split(/(?<=\n)/)
    : [];
}

function marked(sign: string, lines: string[]): string[] {
  return lines.map(
    (line) => sign + (line.endsWith("\n") ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`),
  );
}

function hunks(before: string[], after: string[]): string {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const start = Math.max(0, head - CONTEXT);
  const [old = [], next = []] = [before, after].map((lines) =>
    lines.slice(start, lines.length - Math.max(0, tail - CONTEXT)),
  );
  const limits = { context: CONTEXT, maxEditLength: MAX_EDITS, timeout: 1000 };
  const found = structuredPatch("", "", old.join(""), next.join(""), "", "", limits)?.hunks ?? [
    {
      oldStart: 1,
      oldLines: old.length,
      newStart: 1,
      newLines: next.length,
      lines: [
        marked(" ", before.slice(start, head)),
        marked("-", before.slice(head, before.length - tail)),
        marked("+", after.slice(head, after.length - tail)),
        marked(" ", before.slice(before.length - tail, before.length - tail + CONTEXT)),
      ].flat(),
    },
  ];
  const range = (first: number, count: number): string =>
    count === 1 ? `${start + first}` : `${start + first - (count ? 0 : 1)},${count}`;
  const text = found.map(
    (hunk) =>
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join("\n")}\n`,
  );
  return Buffer.from(text.join(""), "latin1").toString();
}

/** As `git diff` would print it, without the `index` line. Empty when nothing differs. */
export function unifiedDiff({ path, before, after }: FileChange): string {
  if (sameContent(before, after)) return "";
  if (before && after && (before.mode === "symlink") !== (after.mode === "symlink")) {
    return unifiedDiff({ path, before, after: null }) + unifiedDiff({ path, before: null, after });
  }
  let header = `diff --git ${quotePath(`a/${path}`)} ${quotePath(`b/${path}`)}\n`;
  if (before?.mode !== after?.mode) {
    if (before) header += `${after ? "old" : "deleted file"} mode ${GIT_MODES[before.mode]}\n`;
    if (after) header += `${before ? "new" : "new file"} mode ${GIT_MODES[after.mode]}\n`;
  }
  const [old, next] = [before?.data ?? Buffer.alloc(0), after?.data ?? Buffer.alloc(0)];
  if (Buffer.compare(old, next) === 0) return header;
  const from = before ? quotePath(`a/${path}`) : "/dev/null";
  const to = after ? quotePath(`b/${path}`) : "/dev/null";
  if (isBinary(old) || isBinary(next)) return `${header}Binary files ${from} and ${to} differ\n`;
  return `${header}--- ${from}\n+++ ${to}\n${hunks(linesOf(before), linesOf(after))}`;
}
