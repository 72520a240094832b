import { notASession } from "./errors.ts";
import type { Format, Found, Input, Skipped } from "./format.ts";
import { chatgpt } from "./formats/chatgpt.ts";
import { claudeCode } from "./formats/claude-code.ts";
import { codex } from "./formats/codex.ts";
import { coppice } from "./formats/coppice.ts";
import { gemini } from "./formats/gemini.ts";
import { kward } from "./formats/kward.ts";
import { openai } from "./formats/openai.ts";
import { opencode } from "./formats/opencode.ts";
import { pi } from "./formats/pi.ts";
import { qckfx } from "./formats/qckfx.ts";
import type { Json } from "./json.ts";
import { readRecords } from "./records.ts";

/** How many records are looked at first, and at most. */
const WINDOWS = [12, 1000];

/** A format that could be taken for a later one comes before it. */
export function allFormats(): Format[] {
  return [coppice, claudeCode, codex(), gemini, kward, pi, opencode, chatgpt, qckfx, openai];
}

/** Tells the format from the content. If the input breaks off, what came before is given first, and then the error. */
export async function* readSessions(input: Input, formats: Format[], skipped: Skipped): AsyncGenerator<Found> {
  const records = readRecords(input, skipped);
  let broken: unknown;
  const next = async (): Promise<Json | undefined> => {
    try {
      return (await records.next()).value;
    } catch (error) {
      broken = error;
      return undefined;
    }
  };
  const head: Json[] = [];
  async function* all(): AsyncGenerator<Json> {
    yield* head.splice(0);
    for (let record = await next(); record; record = await next()) yield record;
  }
  try {
    let format: Format | undefined;
    for (const window of WINDOWS) {
      for (let record = await next(); record; record = head.length < window ? await next() : undefined)
        head.push(record);
      format = formats.find((each) => each.recognises(head));
      if (format) break;
    }
    if (!format) throw broken ?? notASession();
    yield* format.read(all(), input, skipped);
    if (broken) throw broken;
  } finally {
    await records.return(undefined);
  }
}
