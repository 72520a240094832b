/** What a terminal would act on, or what reorders the text around it. Tab and newline are left alone. */
export const UNPRINTABLE: RegExp = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\p{Surrogate}]/gu;

/** Makes foreign text safe to show in a terminal. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNPRINTABLE, (char) => (char < " " ? String.fromCharCode(0x2400 + char.charCodeAt(0)) : "\ufffd"));
}

/** The start of a text on one printable line of at most `length` characters. */
export function oneLine(text: string, length: number): string {
  const start = text.trimStart().slice(0, length * 4);
  const line = start.replace(/\s\s+|[^\S ]/g, " ").trimEnd();
  // Long listings are mostly ASCII, which needs neither cleaning nor counting by code point.
  if (!/[^ -~]/.test(line)) return line.length > length ? `${line.slice(0, length - 1)}…` : line;
  const chars = [...printable(line)];
  return chars.length > length ? `${chars.slice(0, length - 1).join("")}…` : chars.join("");
}

export function shortId(commit: string): string {
  return commit.slice(0, 8);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** The source of a regular expression that matches exactly this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
