import { CoppiceError, hasCode } from "../../core/errors.ts";
import { literalPattern, printable } from "../../core/text.ts";
import { LONGEST_QUERY, type SearchQuery } from "./query.ts";
import { fold } from "./text.ts";

const BEFORE = 30;
const SNIPPET = 160;

type Span = [start: number, end: number];

const PATTERN_SECONDS = 5;

export interface Match {
  snippet: string;
  highlights: string[];
}

export interface Matcher {
  /** Folded strings that every matching text contains, white space apart. */
  fragments: string[];
  match(texts: string[]): (Match | undefined)[];
}

/** For the query as it stands and, if it has several words, for those in any order. */
export function matchersFor({ text, regex }: SearchQuery): { whole: Matcher; scattered?: Matcher } {
  if (!text.trim()) throw new CoppiceError("usage", "There is nothing to search for", { hint: "Give some text." });
  if (text.length > LONGEST_QUERY) {
    throw new CoppiceError("limit", `A search takes at most ${LONGEST_QUERY} characters`, {
      hint: "Give a part of it.",
    });
  }
  if (regex) return { whole: patternMatcher(compile(text.normalize())) };
  const phrase = fold(text.normalize()).trim();
  const words = phrase.split(/\s+/);
  const whole = wordMatcher([phrase], words, new RegExp(words.map(literalPattern).join("\\s+"), "g"));
  return words.length === 1 ? { whole } : { whole, scattered: wordMatcher(words, words, anyOf(words)) };
}

/** Finds each of these strings, the longest where several start together. */
export function anyOf(strings: string[]): RegExp {
  return new RegExp(
    strings
      .toSorted((a, b) => b.length - a.length)
      .map(literalPattern)
      .join("|"),
    "g",
  );
}

function wordMatcher(fragments: string[], words: string[], pattern: RegExp): Matcher {
  const match = (text: string): Match | undefined => {
    const folded = fold(text);
    return words.every((word) => folded.includes(word)) ? excerpt(text, firstSpans(folded, pattern)) : undefined;
  };
  return { fragments, match: (texts) => texts.map(match) };
}

/** A pattern can backtrack for hours, and only a script's time limit can interrupt it. */
function patternMatcher(pattern: RegExp): Matcher {
  const vm = process.getBuiltinModule("node:vm");
  const script = new vm.Script("work()");
  const context = vm.createContext();
  const match = (texts: string[]): (Match | undefined)[] => {
    context.work = () => texts.map((text) => excerpt(text, firstSpans(text, pattern)));
    try {
      return script.runInContext(context, { timeout: PATTERN_SECONDS * 1000 });
    } catch (cause) {
      if (!hasCode(cause, "ERR_SCRIPT_EXECUTION_TIMEOUT")) throw cause;
      const hint = "Avoid nested repeats such as (a+)+, and a leading .*";
      throw new CoppiceError("limit", `The pattern took over ${PATTERN_SECONDS} seconds on a few messages`, {
        hint,
        cause,
      });
    }
  };
  return { fragments: [], match };
}

function compile(source: string): RegExp {
  try {
    // Unicode mode refuses everyday escapes such as `\-`, so it is kept for patterns that need it.
    return new RegExp(source, /\\[pPu]\{|[^\0-\uffff]/u.test(source) ? "gimu" : "gim");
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

function excerpt(text: string, spans: Span[]): Match | undefined {
  if (!spans[0]) return undefined;
  const [first, firstEnd] = spans[0];
  const start = Math.max(0, first - BEFORE);
  const end = Math.min(Math.max(start + SNIPPET, firstEnd), first + 4 * SNIPPET);
  const line = (from: number, to: number): string => {
    const uncut = text.slice(from, Math.min(to, end)).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, "");
    return printable(uncut.replace(/\s+/g, " ").trim());
  };
  return {
    snippet: `${start > 0 ? "…" : ""}${line(start, end)}${end < text.length ? "…" : ""}`,
    highlights: [...new Set(spans.map((span) => line(...span)))].filter(Boolean),
  };
}
