// The output of `opencode export`. Version 1 has `{info, parts}` for a message; version 2 has it flat, with a `type`.
import type { AssistantMessage, Message, Usage } from "../../core/message.ts";
import {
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
import type { Format, Skipped } from "../format.ts";
import { amount, isObject, type Json, object, objects, some, string, sum, timeOf } from "../json.ts";

const STATE = new Set<unknown>(["model-switched", "agent-switched", "location-switched", "idle"]);

export const opencode: Format = {
  recognises: (head) => head.some((record) => "id" in object(record.info) && Array.isArray(record.messages)),

  async *read(records, _input, skipped) {
    for await (const record of records) yield conversationOf(object(record.info), objects(record.messages), skipped);
  },
};

function conversationOf(session: Json, records: Json[], skipped: Skipped): Conversation {
  const conversation = Object.assign(new Conversation("opencode"), {
    id: some(session.id),
    title: /^(New|Child) session - \d{4}-/.test(string(session.title)) ? undefined : some(session.title),
    workspace: some(session.directory ?? object(session.location).directory),
    started: timeOf(object(session.time).created),
    subtaskOf: some(session.parentID),
  });
  const links = new Links(conversation);
  const revert = object(session.revert);
  const reasoningApart = string(session.version).localeCompare("1.3.16", "en", { numeric: true }) >= 0;
  let active: { tip: Conversation["tip"] } | undefined;
  let request: Json = {};
  for (const record of records) {
    const info = isObject(record.info) ? record.info : record;
    const parts = objects(record.parts ?? record.content);
    const id = some(info.id);
    const before = conversation.tip;
    request = parts.find(({ type }) => type === "compaction") ?? request;
    const messages = messagesOf(info, parts, { reasoningApart: reasoningApart || info === record, request });
    if (!messages) skipped.unknown++;
    conversation.append(messages ?? [], timeOf(object(info.time).created), id);
    if (info.summary === true) links.keepFrom(some(request.tail_start_id));
    if (id) links.mark(id, before);
    // What was undone stays in the export, and becomes a branch.
    if (id && id === revert.messageID) active = { tip: revert.partID ? conversation.tip : before };
    for (let node = conversation.tip; node && node !== before; node = node.parent) {
      const { message } = node;
      const part = message.kind === "tool" ? parts.find((each) => callId(each) === message.callId) : undefined;
      const { sessionId, sessionID } = object(object(part?.state).metadata);
      if (/^(task|subagent)$/.test(string(part?.tool ?? part?.name))) node.subtask = some(sessionId ?? sessionID);
    }
  }
  return Object.assign(conversation, active);
}

interface Reading {
  /** From 1.3.16 on, `output` leaves out the reasoning tokens. */
  reasoningApart: boolean;
  /** The latest part that asked for a compaction. */
  request: Json;
}

function messagesOf(info: Json, parts: Json[], reading: Reading): Message[] | undefined {
  switch (info.role ?? info.type) {
    case "user": {
      const typed = parts.filter(
        (part) => !part.synthetic && !part.ignored && (part.type === "text" || part.type === "file"),
      );
      const tasks = parts.filter(({ type }) => type === "subtask").map((part) => part.prompt);
      const added = contentOf(parts.filter((part) => part.synthetic === true));
      return [
        ...prompt(contentOf([info.text, ...typed, ...tasks, ...objects(info.files)])),
        ...injected("context", added),
        ...injected("note", contentOf(parts.filter((part) => part.ignored === true))),
      ];
    }
    case "assistant": {
      const message = responseOf(info, parts, reading);
      const { text, usage, cost } = message;
      if (info.summary !== true || info.error || !info.finish) return [message, ...parts.flatMap(resultOf)];
      return [{ kind: "checkpoint", reason: reading.request.auto ? "auto" : "compact", text, usage, cost }];
    }
    case "compaction": {
      const text = paragraphs([string(info.summary), string(info.recent)]);
      const done = text !== "" && (info.status ?? "completed") === "completed";
      return done ? [{ kind: "checkpoint", reason: info.reason === "auto" ? "auto" : "compact", text }] : [];
    }
    case "shell":
      return [shellRun(string(info.command), string(object(info.output).output ?? info.output), Boolean(info.exit))];
    case "synthetic":
    case "skill":
      return injected("context", string(info.text));
    case "system":
      return injected("note", string(info.text));
    default:
      return STATE.has(info.type) ? [] : undefined;
  }
}

function callId(part: Json): unknown {
  return part.callID ?? part.id;
}

function responseOf(info: Json, parts: Json[], reading: Reading): AssistantMessage {
  const texts = (kind: string): string =>
    paragraphs(parts.map((part) => (part.type === kind ? string(part.text) : "")));
  const calls = parts.filter((part) => part.type === "tool");
  const model = object(info.model);
  const error = object(info.error);
  const aborted = /abort/i.test(string(error.name ?? error.type));
  return response(
    {
      text: texts("text"),
      reasoning: texts("reasoning"),
      calls: calls.map((part) => toolCall(callId(part), part.tool ?? part.name, object(part.state).input)),
    },
    {
      model: modelOf(info.providerID ?? model.providerID, info.modelID ?? model.id),
      usage: tokensOf(object(info.tokens), reading),
      cost: amount(info.cost) || undefined,
      stop: aborted ? "interrupted" : info.error ? "error" : info.finish === "length" ? "length" : undefined,
      error: some(object(error.data).message ?? error.message ?? error.name),
    },
  );
}

function tokensOf(tokens: Json, { reasoningApart }: Reading): Usage | undefined {
  const { read, write } = object(tokens.cache);
  const input = sum(tokens.input, read, write);
  const output = sum(tokens.output, tokens.reasoning);
  // A session keeps the version that began it, so a total is the better witness.
  const apart = "total" in tokens ? tokens.total === sum(input, output) : reasoningApart;
  return usageOf(input, apart ? output : tokens.output, read);
}

function resultOf(part: Json): Message[] {
  const state = object(part.state);
  if (part.type !== "tool" || (state.status !== "completed" && state.status !== "error")) return [];
  const error = object(state.error).message ?? state.error;
  const content = contentOf([state.output, ...objects(state.content), error, ...objects(state.attachments)]);
  const result = toolResult(callId(part), content, state.status === "error" || Boolean(object(state.metadata).exit));
  return [{ ...result, time: timeOf(object(state.time).end ?? object(part.time).completed) }];
}
