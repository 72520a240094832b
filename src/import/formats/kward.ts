import type { Message } from "../../core/message.ts";
import { contentOf, injected, modelOf, prompt } from "../content.ts";
import { Conversation, Links, type Node } from "../conversation.ts";
import type { Format } from "../format.ts";
import { type Json, object, some, string, timeOf } from "../json.ts";
import { apiMessages } from "./messages.ts";
import { idInFileName } from "./pi.ts";

const STATE = new Set<unknown>(["system_prompt", "memory_state", "tool_execution_end"]);

/** The header and the entries look like those of pi's version 2, apart from these signs. */
function isKward(record: Json): boolean {
  if (record.type === "session") return record.version === 2 && ("model" in record || "reasoningEffort" in record);
  if (record.type !== "message") return record.type === "leaf" || STATE.has(record.type);
  const { role, content, tool_calls: calls } = object(record.message);
  const plainReply = role === "assistant" && (typeof content === "string" || calls !== undefined);
  return plainReply || role === "tool" || (role !== undefined && /^[0-9a-f]{32}$/.test(string(record.id)));
}

export const kward: Format = {
  recognises: (head) => head.some(isKward) && head.every((record) => record.type !== "session" || record.version === 2),

  async *read(records, input, skipped) {
    const conversation = new Conversation("kward");
    const links = new Links(conversation);
    let model: string | undefined;
    for await (const record of records) {
      const { type } = record;
      if (type === "session" || type === "session_info") model = modelOf(record.provider, record.model) ?? model;
      if (type === "session") {
        conversation.id ??= some(record.id);
        conversation.workspace ??= some(record.cwd);
        conversation.started ??= timeOf(record.timestamp);
        conversation.forkOf ??= some(record.parentId);
      } else if (type === "session_info") conversation.title = some(record.name);
      else if (type === "label") links.label(string(record.targetId), some(record.label));
      else if (type === "leaf") links.goTo(record.targetId ?? null);
      else if (type === "message" || type === "compaction" || type === "branch_summary") {
        const messages = messagesOf(record);
        if (!messages) skipped.unknown++;
        for (const message of messages ?? []) if (message.kind === "assistant") message.model ??= model;
        addEntry(conversation, links, record, messages ?? []);
      } else if (!STATE.has(type)) skipped.unknown++;
    }
    conversation.id ??= idInFileName(input.path);
    yield conversation;
  },
};

function addEntry(conversation: Conversation, links: Links, record: Json, messages: Message[]): void {
  const id = some(record.id);
  if (id && links.has(id)) return;
  // Kward leaves out a parent that is null.
  if (id) links.goTo(record.parentId ?? null);
  const before = conversation.tip;
  conversation.append(messages, timeOf(record.timestamp), id);
  if (record.type === "compaction" && conversation.tip) {
    const message = object(record.message);
    const kept = string(message.first_kept_entry_id ?? message.firstKeptEntryId);
    if (kept.startsWith("message:")) conversation.tip.keep = inContext(before)[Number(kept.slice("message:".length))];
    else links.keepFrom(kept);
  }
  if (id) links.mark(id, before);
}

/** The messages that Kward held at this point, oldest first: the last summary, what it kept, and all since. */
function inContext(tip: Node | undefined): Node[] {
  const nodes: Node[] = [];
  let summary: Node | undefined;
  for (let node = tip; node; node = node.parent) {
    if (node.message.kind === "checkpoint") summary ??= node;
    else if (!isSecondOfRecord(node)) nodes.push(node);
    if (summary && (summary.keep ?? summary) === node) break;
  }
  return [...(summary ? [summary] : []), ...nodes.reverse()];
}

function isSecondOfRecord({ message, parent }: Node): boolean {
  return message.source === `${parent?.message.source}+1`;
}

function messagesOf(record: Json): Message[] | undefined {
  if (record.type === "branch_summary") return injected("context", string(record.summary));
  const message = object(record.message);
  if (record.type === "compaction") {
    return [{ kind: "checkpoint", reason: "compact", text: some(message.summary) ?? contentOf(message.content).text }];
  }
  if (message.role === "system") return injected("note", contentOf(message.content));
  const typed = some(message.display_content ?? message.displayContent);
  if (message.role !== "user" || !typed) return apiMessages(message);
  const expanded = contentOf(message.content);
  return [
    ...prompt({ ...expanded, text: typed }),
    ...injected("context", expanded.text === typed ? "" : expanded.text),
  ];
}
