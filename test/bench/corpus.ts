// Sessions in pi's format, dealt from the turns of real sessions of several tools.
import fs from "node:fs";
import { join, resolve } from "node:path";
import { Store } from "../../src/store/index.ts";
import { coppice, folder, workspace } from "./bench.ts";
import { run } from "./measure.ts";

const SOURCE = resolve(process.env.BENCH_SESSIONS ?? "../shared/sessions");
const START = Date.UTC(2026, 0, 1);
/** A long session is compacted this often, and the last time this far from its end. */
const LIVE_MESSAGES = 400;
const LONGEST_TURN = 60;
const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };

if (!fs.existsSync(SOURCE)) {
  throw new Error(
    `There is no ${SOURCE}. Set BENCH_SESSIONS to a folder of real sessions that \`coppice import\` reads.`,
  );
}

function piMessage(message: any) {
  const content = message.text ? [{ type: "text", text: message.text }] : [];
  if (message.kind === "user") return { role: "user", content };
  if (message.kind === "tool") {
    return {
      role: "toolResult",
      toolCallId: message.callId,
      toolName: message.tool,
      content,
      isError: !!message.failure,
    };
  }
  const calls = (message.toolCalls ?? []).map(({ id, name, arguments: json }: any) => {
    return { type: "toolCall", id, name, arguments: json.startsWith("{") ? JSON.parse(json) : { input: json } };
  });
  const { input = 0, output = 0, cached = 0 } = message.usage ?? {};
  return {
    role: "assistant",
    content: [...content, ...calls],
    api: "openai-completions",
    provider: "mock",
    model: "mock",
    usage: {
      input: input - cached,
      output,
      cacheRead: cached,
      cacheWrite: 0,
      totalTokens: input + output,
      cost: NO_COST,
    },
    stopReason: calls.length > 0 ? "toolUse" : "stop",
  };
}

/** Whole turns, each ending in an answer, with every call answered. */
async function readTurns() {
  const root = folder("corpus");
  const files = fs.readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter((name) => /\.jsonl?$/.test(name));
  await run(coppice(root, "import", ...files.map((name) => join(SOURCE, name))));
  const store = new Store({ fs, root });
  const turns: any[][] = [];
  for (const { id } of store.list().sort((a, b) => a.id.localeCompare(b.id))) {
    const { history, head } = store.open(id);
    for (const { message } of history.conversation(head)) {
      if (message.kind === "user") turns.push([]);
      if (["user", "assistant", "tool"].includes(message.kind)) turns.at(-1)?.push(piMessage(message));
    }
  }
  return turns.filter((turn) => {
    const calls = turn.flatMap(({ content }) => content).filter(({ type }) => type === "toolCall");
    const isWhole = calls.length === turn.filter(({ role }) => role === "toolResult").length;
    return (
      isWhole && turn.length <= LONGEST_TURN && turn.at(-1).stopReason === "stop" && turn.every((m) => m.content.length)
    );
  });
}

const turns = await readTurns();

/** A word that only this session has. */
export const rareWord = (seed: number) => `quillwort${seed}x`;

/** Writes a session of about this many messages, the same for the same seed, and returns its path. */
export function writePiSession(into: string, seed: number, messages: number, compacted = true) {
  const id = `00000000-0000-4000-8000-${String(seed).padStart(12, "0")}`;
  const lines = [JSON.stringify({ type: "session", version: 3, id, timestamp: new Date(START), cwd: workspace })];
  const entryId = (line: number) => line.toString(16).padStart(8, "0");
  const add = (entry: any) => {
    const timestamp = START + seed * 60_000 + lines.length * 1000;
    const message = entry.message && { ...entry.message, timestamp };
    const parentId = lines.length > 1 ? entryId(lines.length - 1) : null;
    lines.push(
      JSON.stringify({ ...entry, id: entryId(lines.length), parentId, timestamp: new Date(timestamp), message }),
    );
  };
  let state = Math.imul(seed + 1, 2654435761) >>> 0;
  let written = 0;
  for (let number = 0; written < messages; number++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const turn = turns[Math.floor((state / 2 ** 32) * turns.length)]!;
    const firstKeptEntryId = entryId(lines.length);
    const callIds = new Map<string, string>();
    const fresh = (old: string) => callIds.get(old) ?? callIds.set(old, `call_${state}_${callIds.size}`).get(old);
    for (const message of turn) {
      const content = message.content.map((part: any) =>
        part.type === "toolCall" ? { ...part, id: fresh(part.id) } : part,
      );
      if (number === 1 && message.role === "user") content.push({ type: "text", text: rareWord(seed) });
      add({
        type: "message",
        message: { ...message, content, toolCallId: message.toolCallId && fresh(message.toolCallId) },
      });
    }
    const stretch = (position: number) => Math.ceil((messages - position) / LIVE_MESSAGES);
    const isDue = stretch(written) !== stretch(written + turn.length) && number > 0;
    written += turn.length;
    if (compacted && isDue && written < messages) {
      add({ type: "compaction", summary: turn.at(-1).content[0].text, firstKeptEntryId, tokensBefore: 150_000 });
    }
  }
  const path = join(into, `2026-01-01T00-00-00-000Z_${id}.jsonl`);
  fs.writeFileSync(path, `${lines.join("\n")}\n`);
  return path;
}
