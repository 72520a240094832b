import { UNPRINTABLE } from "../../core/text.ts";

/** Also the backslash of what would read as an escape, and the `>` of a scissors line, which hides trailers. */
const IN_TEXT = new RegExp(`${UNPRINTABLE.source}|\\\\(?=u\\{)|>(?=8 -{24})`, "gu");
/** Git trims a trailer's value, and ends it at a newline. */
const IN_VALUE = new RegExp(`${IN_TEXT.source}|\\n|^\\s|\\s$`, "gu");
const ESCAPE = /\\u\{([0-9a-f]{1,4})\}/g;

/** Writes as `\u{hex}` what git or a terminal would alter or act on. All else, backslashes too, stays readable. */
export function escapeText(text: string): string {
  return text.replace(IN_TEXT, braced);
}

export function escapeValue(text: string): string {
  return text.replace(IN_VALUE, braced);
}

export function unescapeText(text: string): string {
  if (!text.includes("\\u{")) return text;
  return text.replace(ESCAPE, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** One printable line that any JSON parser reads. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(UNPRINTABLE, (char) => `\\u${hexOf(char).padStart(4, "0")}`);
}

function braced(char: string): string {
  return `\\u{${hexOf(char)}}`;
}

function hexOf(char: string): string {
  return char.charCodeAt(0).toString(16);
}
