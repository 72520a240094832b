import { isUtf8 } from "node:buffer";
import { diffArrays } from "diff";
import { CoppiceError } from "../../core/errors.ts";
import { isBinary } from "../files.ts";

// Text here has one character a byte, so that whatever is not replaced keeps its bytes in any encoding.
const BOM = "\xef\xbb\xbf";
const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");
const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** Gives `next` the line ends of the `old` text that it replaces. Where those are mixed, each kept line keeps its own. */
function withEndsOf(old: string, next: string, fallback: string): string {
  const ends = old.match(/\r?\n/g) ?? [];
  if (new Set(ends).size < 2) return next.replaceAll("\n", ends[0] ?? fallback);
  const lines = next.split("\n");
  const changes = diffArrays(withLf(old).split("\n"), lines, { maxEditLength: 2000 }) ?? [
    { added: true, removed: false, count: lines.length },
  ];
  const chosen: string[] = [];
  let at = 0;
  let replaced = 0;
  for (const { added, removed, count } of changes) {
    for (let line = 0; line < count && !removed; line++) {
      chosen.push(ends[Math.min(at - (added ? replaced : 0) + line, ends.length - 1)] ?? fallback);
    }
    replaced = removed ? count : 0;
    if (!added) at += count;
  }
  return lines.map((line, index) => (index < lines.length - 1 ? line + chosen[index] : line)).join("");
}

/** The whole of `old` replaced, keeping its BOM, and its line ends unless `content` brings CRLF of its own. */
export function rewrite(path: string, old: Buffer, content: string): Buffer {
  if (isBinary(old)) return Buffer.from(content);
  if (!isUtf8(old)) {
    throw new CoppiceError("tool", `${path} is not UTF-8, and rewriting it would change its encoding`, {
      hint: "Use edit, or convert it with iconv.",
    });
  }
  const text = old.toString("latin1");
  const next = bytesOf(content);
  const bom = text.startsWith(BOM) && !next.startsWith(BOM) ? BOM : "";
  return Buffer.from(next.includes("\r\n") ? bom + next : withEndsOf(text, bom + next, "\n"), "latin1");
}

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** Matches whatever the line ends are. */
export function replaceText(path: string, data: Buffer, edit: Replacement): Buffer {
  const refuse = (message: string, hint: string): CoppiceError => new CoppiceError("tool", message, { hint });
  const [old = "", next = ""] = [edit.old_string, edit.new_string].map((text) => withLf(bytesOf(text)));
  if (!old) throw refuse("old_string is empty", "Give the text to replace, or use write for a new file.");
  if (old === next) throw refuse("old_string and new_string are the same", "Give the changed text as new_string.");
  if (isBinary(data)) throw refuse(`${path} is binary`, "Change it with a command.");
  if (!isUtf8(data) && /[\x80-\xff]/.test(old + next)) {
    throw refuse(`${path} is not UTF-8, so only ASCII can be edited in it`, "Convert it with iconv first.");
  }
  const text = data.toString("latin1");
  const plain = withLf(text);
  const first = plain.indexOf(old);
  if (first < 0)
    throw refuse(`old_string is not in ${path}`, "Copy it exactly, with its indentation and without line numbers.");
  if (!edit.replace_all && plain.includes(old, first + 1)) {
    throw refuse(
      `old_string occurs more than once in ${path}`,
      "Add surrounding lines to make it unique, or set replace_all.",
    );
  }
  let at = 0;
  const take = (length: number): string => {
    const start = at;
    for (let left = length; left > 0; left--) at += text[at] === "\r" && text[at + 1] === "\n" ? 2 : 1;
    return text.slice(start, at);
  };
  const lastNewline = text.lastIndexOf("\n");
  let newline = -1;
  const pieces = plain.split(old).map((between, index) => {
    if (index === 0) return take(between.length);
    const matched = take(old.length);
    if (newline < at) newline = at > lastNewline ? lastNewline : text.indexOf("\n", at);
    return withEndsOf(matched, next, text[newline - 1] === "\r" ? "\r\n" : "\n") + take(between.length);
  });
  return Buffer.from(pieces.join(""), "latin1");
}
