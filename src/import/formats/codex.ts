import { injected } from "../content.ts";
import type { Format, Skipped } from "../format.ts";
import { fileInput } from "../inputs.ts";
import { amount, isObject, type Json, object, string } from "../json.ts";
import { readRecords } from "../records.ts";
import { CodexHome } from "./codex-home.ts";
import { Rollout } from "./codex-rollout.ts";

const ENVELOPES = new Set<unknown>(["session_meta", "response_item", "event_msg", "turn_context"]);

/** One for each import, since it remembers what it has found in Codex's folders. */
export function codex(): Format {
  const homes = new Map<string, CodexHome>();
  return {
    recognises: (head) =>
      head.some(
        (record) =>
          (ENVELOPES.has(record.type) && isObject(record.payload)) ||
          record.record_type === "state" ||
          ("instructions" in record && "id" in record && "timestamp" in record),
      ),

    async *read(records, input, skipped) {
      const home = input.path === undefined ? undefined : CodexHome.around(input.path, homes);
      const rollout = new Rollout();
      await replay(records, { rollout, home, skipped, visited: new Set([input.path]) }, Infinity);
      const { conversation } = rollout;
      conversation.title = (await home?.title(conversation.id ?? "")) ?? conversation.title;
      for (const { subtask } of conversation.nodes) {
        const file = subtask && (await home?.rollout(subtask));
        if (file) conversation.related.push(file);
      }
      yield conversation;
    },
  };
}

interface Replay {
  rollout: Rollout;
  home: CodexHome | undefined;
  skipped: Skipped;
  visited: Set<string | undefined>;
}

async function replay(records: AsyncIterable<Json>, state: Replay, end: number): Promise<void> {
  let position = 0;
  for await (const record of records) {
    if ((amount(record.ordinal) ?? position) >= end) return;
    if (!state.rollout.add(record)) state.skipped.unknown++;
    const base = object(record.payload).history_base;
    if (position++ === 0 && isObject(base)) await replayBase(base, state);
  }
}

/** A fork or a rewind can point at the start of another rollout instead of repeating it. */
async function replayBase(base: Json, state: Replay): Promise<void> {
  const id = string(base.thread_id);
  const file = await state.home?.rollout(id);
  if (!file || state.visited.has(file)) {
    const text = `The start of this conversation is in the Codex rollout ${id}, which was not found.`;
    state.rollout.conversation.append(injected("note", text));
    return;
  }
  state.visited.add(file);
  const records = readRecords(await fileInput(file), state.skipped);
  await replay(records, state, amount(base.end_ordinal_exclusive) ?? Infinity);
}
