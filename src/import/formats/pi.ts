import type { Message, StopReason } from "../../core/message.ts";
import {
  type Content,
  contentOf,
  injected,
  modelOf,
  paragraphs,
  prompt,
  response,
  shellRun,
  toolCall,
  toolResult,
  usageOf,
} from "../content.ts";
import { Conversation, Links } from "../conversation.ts";
import type { Format } from "../format.ts";
import { amount, type Json, object, objects, some, string, sum, timeOf } from "../json.ts";

const STOPS = new Map<unknown, StopReason>([
  ["stop", "done"],
  ["toolUse", "tools"],
  ["length", "length"],
  ["aborted", "interrupted"],
  ["error", "error"],
]);

/** Entries that hold no conversation. Each response names its own model. */
const STATE = new Set<unknown>([
  "model_change",
  "thinking_level_change",
  "session_info",
  "label",
  "custom",
  "usage",
  "context_edit",
]);

/** pi and Kward name a file `<time>_<session id>.jsonl`. */
export function idInFileName(path: unknown): string | undefined {
  return /_([0-9a-f-]{36})\.jsonl$/i.exec(string(path))?.[1];
}

export const pi: Format = {
  recognises: (head) =>
    head.some(
      (record) =>
        (record.type === "session" && typeof record.id === "string" && "cwd" in record) ||
        (record.type === "message" && "role" in object(record.message)),
    ),

  async *read(records, input, skipped) {
    const conversation = new Conversation("pi");
    const links = new Links(conversation);
    let position = -1;
    for await (const record of records) {
      position++;
      if (record.type === "session") {
        conversation.id ??= some(record.id);
        conversation.workspace ??= some(record.cwd);
        conversation.started ??= timeOf(record.timestamp);
        conversation.forkOf ??= idInFileName(record.parentSession ?? record.branchedFrom);
        continue;
      }
      const id = some(record.id);
      if (id && links.has(id)) continue;
      if (record.type === "session_info") conversation.title = some(record.name);
      if (record.type === "label") links.label(string(record.targetId), some(record.label));
      const messages = messagesOf(record);
      if (!messages) skipped.unknown++;
      links.goTo(record.parentId);
      const before = conversation.tip;
      conversation.append(messages ?? [], timeOf(record.timestamp), id);
      // Version 1 has no ids, and points at entries by their line.
      if (record.type === "compaction")
        links.keepFrom(some(record.firstKeptEntryId) ?? `#${amount(record.firstKeptEntryIndex)}`);
      links.mark(id ?? `#${position + skipped.damaged}`, before);
    }
    conversation.id ??= idInFileName(input.path);
    yield conversation;
  },
};

function messagesOf(entry: Json): Message[] | undefined {
  switch (entry.type) {
    case "message":
      return messagesOfRole(object(entry.message));
    case "compaction":
      return [{ kind: "checkpoint", reason: "compact", text: string(entry.summary), ...spent(entry) }];
    case "branch_summary":
      return injected("context", string(entry.summary));
    case "custom_message":
      return injected("context", contentOf(entry.content));
    default:
      return STATE.has(entry.type) ? [] : undefined;
  }
}

function messagesOfRole(message: Json): Message[] | undefined {
  switch (message.role) {
    case "user":
      return userMessages(contentOf(message.content));
    case "assistant":
      return [responseOf(message)];
    case "toolResult":
      return [toolResult(callId(message.toolCallId), contentOf(message.content), message.isError === true)];
    case "bashExecution": {
      const run = shellRun(string(message.command), string(message.output), Boolean(message.exitCode));
      return [message.excludeFromContext ? { ...run, event: "note" } : run];
    }
    case "custom":
    case "hookMessage":
      return injected("context", contentOf(message.content));
    case "system":
      return [];
    default:
      return undefined;
  }
}

/** pi puts the text of a `/skill:name` or of `@file` arguments before what was typed. */
function userMessages(content: Content): Message[] {
  const { text } = content;
  const skill = /^<skill name="([^"\n]+)" location="[^"\n]+">\n[\s\S]*?\n<\/skill>(?=\n\n|$)/.exec(text);
  let end = skill?.[0].length ?? 0;
  while (!skill && text.startsWith('<file name="', end)) {
    const close = text.indexOf("</file>\n", end);
    if (close < 0) break;
    end = close + "</file>\n".length;
  }
  const typed = skill ? `/skill:${skill[1]} ${text.slice(end).trimStart()}`.trimEnd() : text.slice(end);
  // Files alone are all that the person sent.
  if (end === 0 || typed.trim() === "") return prompt(content);
  return [...prompt({ ...content, text: typed }), ...injected("context", text.slice(0, end).trimEnd())];
}

function responseOf(message: Json): Message {
  const blocks = objects(message.content);
  const calls = blocks.filter(({ type }) => type === "toolCall");
  return response(
    {
      text: contentOf(message.content).text,
      reasoning: paragraphs(blocks.map((block) => string(block.thinking))),
      calls: calls.map((call) => toolCall(callId(call.id), call.name, call.arguments)),
    },
    {
      model: modelOf(message.provider, message.model),
      stop: STOPS.get(message.stopReason),
      error: some(message.errorMessage),
      ...spent(message),
    },
  );
}

/** What follows a `|` is the id of an item on the provider's server. */
function callId(id: unknown): string {
  return string(id).split("|", 1)[0] ?? "";
}

function spent(record: Json): Pick<Message & { kind: "checkpoint" }, "usage" | "cost"> {
  const { input, output, cacheRead, cacheWrite, cost } = object(record.usage);
  const usage = usageOf(sum(input, cacheRead, cacheWrite), output, cacheRead);
  return { usage, cost: amount(object(cost).total) || undefined };
}
