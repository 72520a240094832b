// Turns bytes into records: the lines of JSON Lines, the elements of an array, or whole documents.
import { JSONParser, TokenType } from "@streamparser/json";
import { CoppiceError } from "../core/errors.ts";
import { unreadable } from "./errors.ts";
import type { Input, Skipped } from "./format.ts";
import { isObject, type Json, parseObject } from "./json.ts";
import { MAX_NESTING, MAX_RECORD_BYTES, mebibytes, overLimit } from "./limits.ts";

const NEWLINE = 0x0a;

/** Holds one record in memory at a time. What cannot be read is counted, unless it hides all that follows it. */
export async function* readRecords(input: Input, skipped: Skipped): AsyncGenerator<Json> {
  const start = await startOf(input);
  let found = false;
  const keep = (value: unknown): value is Json => {
    const fit = isObject(value) && !deeperThan(MAX_NESTING, value);
    if (fit) found = true;
    else skipped.damaged++;
    return fit;
  };
  let broken: unknown;
  if (!looksLikeLines(start) && /^[^{[]{0,100}[{[]/.test(start)) {
    try {
      for await (const value of documents(input)) if (keep(value)) yield value;
      return;
    } catch (error) {
      broken = unreadable("JSON", error);
      // A bracket on a line of its own leaves no doubt that this is a document.
      if (found || error instanceof CoppiceError || /^[{[]\s*\n/.test(start)) throw broken;
    }
  }
  // Also where a damaged start hid that these are lines.
  for await (const line of lines(input)) for (const value of valuesOn(line)) if (keep(value)) yield value;
  if (broken && !found && /^[{[]/.test(start)) throw broken;
}

async function startOf(input: Input): Promise<string> {
  for await (const chunk of input.open()) return chunk.toString("utf8", 0, 64 * 1024).trimStart();
  return "";
}

/** The first line is a whole object, or else the two after it are. */
function looksLikeLines(start: string): boolean {
  const [first = "", ...next] = start.split("\n", 3);
  const whole = (line: string): boolean => Object.keys(parseObject(line)).length > 0;
  return next.length > 0 && (whole(first) || next.every(whole));
}

function deeperThan(levels: number, value: object): boolean {
  if (levels === 0) return true;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof child === "object" && child !== null && deeperThan(levels - 1, child)) return true;
  }
  return false;
}

/** `undefined` stands for a line that is too long. */
async function* lines(input: Input): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let length = 0;
  const finish = (last: Buffer): string | undefined => {
    const fits = length + last.length <= MAX_RECORD_BYTES;
    const line = fits ? (length > 0 ? Buffer.concat([...parts, last]) : last).toString().trim() : undefined;
    parts = [];
    length = 0;
    return line;
  };
  for await (const chunk of input.open()) {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      const line = finish(chunk.subarray(from, end));
      if (line !== "") yield line;
      from = end + 1;
    }
    length += chunk.length - from;
    if (length <= MAX_RECORD_BYTES) parts.push(chunk.subarray(from));
  }
  const line = finish(Buffer.alloc(0));
  if (line !== "") yield line;
}

/** Two writers can leave two objects on one line. `undefined` stands for what is damaged. */
function valuesOn(line: string | undefined): unknown[] {
  if (!line?.startsWith("{")) return [undefined];
  try {
    return [JSON.parse(line)];
  } catch {
    if (!line.includes("}{")) return [undefined];
  }
  const values: unknown[] = [];
  try {
    const parser = parserOf("$", values);
    parser.write(line);
    parser.end();
  } catch {
    values.push(undefined);
  }
  return values;
}

function parserOf(path: "$" | "$.*", values: unknown[]): JSONParser {
  const parser = new JSONParser({ paths: [path], keepStack: false, separator: "", stringBufferSize: 64 * 1024 });
  let depth = 0;
  parser.onToken = ({ token }) => {
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    // Somewhat deeper values are read, so that each costs only itself.
    if (depth > 100 * MAX_NESTING) throw overLimit("Its nesting", `${MAX_NESTING} levels`);
  };
  parser.onValue = ({ value }) => void values.push(value);
  return parser;
}

/** The elements of an array, or documents one after another, wherever their lines end. */
async function* documents(input: Input): AsyncGenerator<unknown> {
  const values: unknown[] = [];
  let parser: JSONParser | undefined;
  let pending = 0;
  for await (let chunk of input.open()) {
    if (!parser) {
      // Before the JSON there may be a byte order mark, or a line that the exporting tool printed.
      chunk = chunk.subarray(chunk.findIndex((byte) => byte === 0x7b || byte === 0x5b));
      parser = parserOf(chunk[0] === 0x5b ? "$.*" : "$", values);
    }
    try {
      parser.write(chunk);
    } finally {
      pending = values.length > 0 ? 0 : pending + chunk.length;
      yield* values.splice(0);
    }
    if (pending > MAX_RECORD_BYTES) throw overLimit("One JSON value", mebibytes(MAX_RECORD_BYTES));
  }
  parser?.end();
}
