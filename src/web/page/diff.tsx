import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { plural } from "../../core/text.ts";

const LINES_AT_A_TIME = 1000;

interface Line {
  type: "file" | "hunk" | "added" | "removed" | "same";
  text: string;
  number?: number;
}

function linesOf(diff: string): Line[] {
  const lines: Line[] = [];
  let [before, after, inHunk] = [0, 0, false];
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (text.startsWith("diff --git ")) {
      inHunk = false;
      lines.push({ type: "file", text: /^diff --git "?a\/(.*)"? "?b\/\1"?$/s.exec(text)?.[1] ?? text });
    } else if (hunk) {
      if (inHunk) lines.push({ type: "hunk", text: "⋯" });
      [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
    } else if (!inHunk || text.startsWith("\\")) {
      if (!/^(--- |\+\+\+ |new file mode 100644)/.test(text)) lines.push({ type: "hunk", text });
    } else if (text.startsWith("+")) lines.push({ type: "added", text, number: after++ });
    else if (text.startsWith("-")) lines.push({ type: "removed", text, number: before++ });
    else {
      before++;
      lines.push({ type: "same", text, number: after++ });
    }
  }
  return lines;
}

export function Diff({ diff }: { diff: string }): JSX.Element {
  const lines = useMemo(() => linesOf(diff), [diff]);
  const [count, setCount] = useState(LINES_AT_A_TIME);
  return (
    <div class="diff">
      {lines.slice(0, count).map(({ type, text, number }, at) => (
        <div key={at} class={type} data-line={number}>
          {number === undefined ? text : `${text[0]} ${text.slice(1)}`}
        </div>
      ))}
      {lines.length > count && (
        <button type="button" class="quiet" onClick={() => setCount(count * 4)}>
          {plural(lines.length - count, "more line")}
        </button>
      )}
    </div>
  );
}

export function DiffStat({ diff }: { diff: string }): JSX.Element {
  const lines = linesOf(diff);
  const count = (type: Line["type"]): number => lines.filter((line) => line.type === type).length;
  return (
    <span class="stat">
      <span class="added">+{count("added")}</span> <span class="removed">−{count("removed")}</span>
    </span>
  );
}
