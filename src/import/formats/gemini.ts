// Gemini CLI saves one document, or a log that is replayed: messages, `$set` and `$rewindTo`.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { contentOf } from "../content.ts";
import { Conversation, digest, Links } from "../conversation.ts";
import { filesUnder } from "../folders.ts";
import type { Format, Skipped } from "../format.ts";
import { isObject, type Json, object, objects, parseObject, some, string, timeOf } from "../json.ts";
import { isSummary, messagesOf } from "./gemini-message.ts";

interface Step {
  id: string;
  parent: string | null;
  record: Json;
  /** Set on the summary that replaced the history. */
  compaction?: { keep: string | undefined };
}

export const gemini: Format = {
  recognises: (head) =>
    head.some(
      (record) =>
        ("sessionId" in record && ("projectHash" in record || "startTime" in record)) || record.type === "gemini",
    ),

  async *read(records, input, skipped) {
    const log = new Log();
    for await (const record of records) if (!log.add(record)) skipped.unknown++;
    const conversation = conversationOf(log, skipped);
    if (input.path) await locate(conversation, log.meta, input.path);
    yield conversation;
  },
};

class Log {
  readonly meta: Json = {};
  readonly steps: Map<string, Step> = new Map();
  tip: string | null = null;

  /** False for a record that is unknown. */
  add(record: Json): boolean {
    if ("$rewindTo" in record) this.tip = this.steps.get(string(record.$rewindTo))?.parent ?? null;
    else if (isObject(record.$set) || "projectHash" in record || "startTime" in record) {
      const { messages, ...meta } = object(record.$set ?? record);
      Object.assign(this.meta, meta);
      if (Array.isArray(messages)) this.#replace(objects(messages));
    } else if (some(record.id)) {
      const known = this.steps.get(string(record.id));
      if (known) known.record = record;
      else this.#push(record);
    } else return false;
    return true;
  }

  #push(record: Json, compaction?: Step["compaction"]): void {
    const id = some(record.id) ?? `#${this.steps.size}`;
    if (this.steps.has(id)) return;
    this.steps.set(id, { id, parent: this.tip, record, compaction });
    this.tip = id;
  }

  /** Messages that are known keep their first form, since a replacement may have masked their results. */
  #replace(records: Json[]): void {
    const known = (record: Json): boolean => this.steps.has(string(record.id));
    const summary = records.slice(0, 3).find((record) => record.type === "user" && isSummary(record));
    const last = records.findLastIndex(known);
    if (summary && !known(summary)) {
      const after = records.slice(records.indexOf(summary) + 1);
      this.#push(summary, { keep: some(after.find(known)?.id) });
    } else if (!summary || !this.#isKept(string(records[last]?.id), string(summary.id))) {
      this.tip = some(records[last]?.id) ?? null;
    } else this.tip = string(summary.id);
    for (const record of records.slice(last + 1)) {
      if (!contentOf(record.content).text.startsWith("Got it. Thanks for the additional context")) this.#push(record);
    }
  }

  /** A message that a summary kept comes after it in Gemini's history, and before it here. */
  #isKept(id: string, summary: string): boolean {
    for (let step = this.steps.get(id); step; step = this.steps.get(step.parent ?? "")) {
      if (step.id === summary) return false;
    }
    return true;
  }
}

function conversationOf(log: Log, skipped: Skipped): Conversation {
  const conversation = new Conversation("gemini");
  conversation.id = some(log.meta.sessionId);
  conversation.title = some(log.meta.summary);
  conversation.started = timeOf(log.meta.startTime);
  const links = new Links(conversation);
  const answered = new Set([...log.steps.values()].map(({ record, parent }) => record.type === "gemini" && parent));
  for (const { id, parent, record, compaction } of log.steps.values()) {
    links.goTo(parent);
    const before = conversation.tip;
    const messages = compaction
      ? [{ kind: "checkpoint", reason: "compact", text: contentOf(record.content).text } as const]
      : messagesOf(record, answered.has(id));
    if (!messages) skipped.unknown++;
    conversation.append(messages ?? [], timeOf(record.timestamp), some(record.id));
    if (compaction) links.keepFrom(compaction.keep);
    links.mark(id, before);
    for (let node = conversation.tip; node?.message.kind === "tool" && node !== before; node = node.parent) {
      const { callId } = node.message;
      node.subtask = some(objects(record.toolCalls).find((call) => call.id === callId)?.agentId);
    }
  }
  links.goTo(log.tip);
  return conversation;
}

/** The workspace, and who is whose subagent, show only in where a file lies: `tmp/<project>/chats/[<parent>/]`. */
async function locate(conversation: Conversation, meta: Json, path: string): Promise<void> {
  let chats = dirname(path);
  if (meta.kind === "subagent" && basename(dirname(chats)) === "chats") {
    conversation.subtaskOf = basename(chats);
    chats = dirname(chats);
  }
  if (basename(chats) !== "chats") return;
  const children = join(chats, basename(conversation.id ?? "none"));
  if (/^[\w-]+$/.test(conversation.id ?? "") && existsSync(children))
    conversation.related.push(...(await filesUnder(children)));

  const text = (file: string): Promise<string> => readFile(join(chats, file), "utf8").catch(() => "");
  const projects = Object.keys(object(parseObject(await text("../../../projects.json")).projects));
  conversation.workspace =
    some((await text("../.project_root")).trim()) ?? projects.find((root) => digest(root) === meta.projectHash);
}
