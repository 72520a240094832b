import { CoppiceError } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { LONGEST_QUERY, type SearchQuery } from "./query.ts";
import { fold } from "./text.ts";

const BEFORE = 40;
const SNIPPET = 160;

type Span = [start: number, end: number];

export interface Match {
  /** False when the words are all there, but apart. */
  whole: boolean;
  snippet: string;
  highlights: string[];
}

export interface Matcher {
  /** Folded strings that every matching text contains. */
  words: string[];
  match(text: string): Match | undefined;
}

export function matcherFor({ text, regex }: SearchQuery): Matcher {
  if (!text.trim()) throw new CoppiceError("usage", "There is nothing to search for", { hint: "Give some text." });
  if (text.length > LONGEST_QUERY) {
    throw new CoppiceError("limit", `A search takes at most ${LONGEST_QUERY} characters`, {
      hint: "Give a part of it.",
    });
  }
  return regex ? patternMatcher(text.normalize()) : wordMatcher(fold(text.normalize()).trim().split(/\s+/));
}

function wordMatcher(words: string[]): Matcher {
  const literals = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const phrase = new RegExp(literals.join("\\s+"), "g");
  const anyWord = new RegExp(literals.toSorted((a, b) => b.length - a.length).join("|"), "g");
  return {
    words,
    match(text: string): Match | undefined {
      const folded = fold(text);
      if (!words.every((word) => folded.includes(word))) return undefined;
      const spans = firstSpans(folded, phrase);
      return spans.length > 0 ? excerpt(text, spans, true) : excerpt(text, firstSpans(folded, anyWord), false);
    },
  };
}

function patternMatcher(source: string): Matcher {
  const pattern = compile(source);
  return {
    words: [],
    match(text: string): Match | undefined {
      const spans = firstSpans(text, pattern);
      return spans.length > 0 ? excerpt(text, spans, true) : undefined;
    },
  };
}

function compile(source: string): RegExp {
  try {
    // Unicode mode refuses everyday escapes such as `\-`, so it is kept for patterns that need it.
    return new RegExp(source, /\\[pPu]\{|\p{Surrogate}|[^\0-\uffff]/u.test(source) ? "gimu" : "gim");
  } catch (cause) {
    throw new CoppiceError("usage", (cause as Error).message, { hint: "Without --regex it is taken as text.", cause });
  }
}

/** The first match, and those that start in the same snippet. */
function firstSpans(text: string, pattern: RegExp): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: found } of text.matchAll(pattern)) {
    if (index >= (spans[0]?.[0] ?? index) + SNIPPET - BEFORE) break;
    spans.push([index, index + found.length]);
  }
  return spans;
}

function excerpt(text: string, spans: Span[], whole: boolean): Match {
  const [first, firstEnd] = spans[0] ?? [0, 0];
  const start = Math.max(0, first - BEFORE);
  const end = Math.min(Math.max(start + SNIPPET, firstEnd), first + 4 * SNIPPET);
  const line = (from: number, to: number): string => {
    const uncut = text.slice(from, Math.min(to, end)).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, "");
    return printable(uncut.replace(/\s+/g, " ").trim());
  };
  return {
    whole,
    snippet: `${start > 0 ? "…" : ""}${line(start, end)}${end < text.length ? "…" : ""}`,
    highlights: [...new Set(spans.map((span) => line(...span)))].filter(Boolean),
  };
}
