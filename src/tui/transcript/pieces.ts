/** A part of a Markdown text that can be laid out without the rest. */
export interface Piece {
  text: string;
  /** No blank line parts it from the piece before. */
  tight: boolean;
  /** It starts inside a code block, whose opening fence it repeats. */
  startsInCode: boolean;
  endsInCode: boolean;
}

const FENCE = /^(\s*)(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const LIST_ITEM = /^(?:[-*+]|\d+[.)]) /;
const LINK_DEFINITION = /^ {0,3}(?=\[[^\]]+\]:)/;
/** Code is cut between its top-level parts, where no string or comment is likely to be open. */
const FEWEST_CODE_LINES = 12;
const MOST_LINES = 200;
const MOST_CHARS = 30_000;
const LONGEST_LINE = 8000;

/** Cuts streamed Markdown into pieces that later text cannot change, so that each is laid out once. */
export class PieceCutter {
  #lines: string[] = [];
  #chars = 0;
  #partial = "";
  #start = { tight: false, startsInCode: false };
  #fence: { line: string; marker: string } | undefined;

  /** What is not settled yet. */
  get open(): Piece {
    // A closing fence that is half there would flash up as code.
    const partial = this.#fence && /^\s*[`~]*$/.test(this.#partial) ? [] : [this.#partial];
    return { ...this.#start, text: [...this.#lines, ...partial].join("\n"), endsInCode: this.#fence !== undefined };
  }

  /** Returns the pieces that are settled now. */
  push(delta: string): Piece[] {
    const lines = (this.#partial + delta).split("\n").flatMap(brokenUp);
    this.#partial = lines.pop() ?? "";
    return lines.flatMap((line) => this.#take(line.replace(/\r$/, "")));
  }

  end(): Piece[] {
    return [...(this.#partial ? this.push("\n") : []), ...this.#cut(false, false)];
  }

  #take(line: string): Piece[] {
    const settled = this.#cutBefore(line);
    const [, , marker, info = ""] = FENCE.exec(line) ?? [];
    // The renderer hides a definition, and its links may be in another piece.
    this.#lines.push(this.#fence ? line : line.replace(LINK_DEFINITION, "\\"));
    this.#chars += line.length;
    if (marker && !this.#fence) this.#fence = { line, marker };
    else if (this.#fence && marker?.startsWith(this.#fence.marker) && !info.trim()) this.#fence = undefined;
    return settled;
  }

  #cutBefore(line: string): Piece[] {
    const { length } = this.#lines;
    const isFull = length >= MOST_LINES || this.#chars >= MOST_CHARS;
    const startsPart = /^\S/.test(line) && this.#lines.at(-1)?.trim() === "";
    if (this.#fence) {
      const isDue = isFull || (startsPart && length >= FEWEST_CODE_LINES);
      return isDue && /^[`~]/.test(this.#fence.line) && !FENCE.test(line) ? this.#cut(true, true) : [];
    }
    if (startsPart) return this.#cut(false, false);
    const isNextItem = LIST_ITEM.test(line) && LIST_ITEM.test(this.#lines[0] ?? "");
    return isNextItem || isFull ? this.#cut(true, false) : [];
  }

  #cut(tight: boolean, inCode: boolean): Piece[] {
    const text = this.#lines.join("\n");
    const piece = { ...this.#start, text: inCode ? `${text}\n${this.#fence?.marker}` : text, endsInCode: inCode };
    this.#lines = inCode && this.#fence ? [this.#fence.line] : [];
    this.#chars = 0;
    this.#start = { tight, startsInCode: inCode };
    return text.trim() ? [piece] : [];
  }
}

/** A line without end would be laid out again for each word that is added to it. */
function brokenUp(line: string): string[] {
  if (line.length <= LONGEST_LINE) return [line];
  return (line.match(new RegExp(`[^]{1,${LONGEST_LINE}}`, "gu")) ?? []).flatMap((part, at) =>
    at > 0 ? ["", part] : part,
  );
}
