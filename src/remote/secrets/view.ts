/**
 * What can stand inside or right before a key and hide it from a pattern: colour codes, the NULs of UTF-16, and the
 * escapes of JSON (at any depth), of the store and of URLs. A run of backslashes is entered only at its start.
 */
const DISGUISE =
  /(?:\x1b|(?<!\\)\\+u(?:001b|\{1b\}))\[[\d;]{0,20}[mK]|\0+|(?<!\\)\\+(?:u\{([\da-f]{1,4})\}|u([\da-fA-F]{4})|([nrt"'/]))|%([2-7][\dA-F])/g;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

function meaning(_: string, braced?: string, unicode?: string, letter?: string, percent?: string): string {
  const code = Number.parseInt(braced ?? unicode ?? percent ?? "0", 16);
  if (code) return Buffer.from(String.fromCharCode(code)).toString("latin1");
  return letter ? (CONTROLS[letter] ?? letter) : "";
}

/** Bytes as they read once their escapes are undone, one character a byte. */
export function plainView(data: Buffer): string {
  return data.toString("latin1").replace(DISGUISE, meaning);
}

/** Replaces ranges of the plain view, which are in order and apart, in the bytes that it was made from. */
export function replaceInView(data: Buffer, ranges: [number, number][], replacement: string): Buffer {
  const raw = data.toString("latin1");
  const disguises = raw.matchAll(DISGUISE);
  let next = disguises.next().value;
  let shift = 0;
  const rawOffset = (offset: number): number => {
    for (; next && next.index - shift < offset; next = disguises.next().value) {
      shift += next[0].length - meaning(next[0], next[1], next[2], next[3], next[4]).length;
    }
    return offset + shift;
  };
  let result = "";
  let from = 0;
  for (const [start, end] of ranges) {
    result += raw.slice(from, rawOffset(start)) + replacement;
    from = rawOffset(end);
  }
  return Buffer.from(result + raw.slice(from), "latin1");
}
