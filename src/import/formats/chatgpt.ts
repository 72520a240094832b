import type { Message } from "../../core/message.ts";
import { type Content, injected, isEmpty, modelOf, paragraphs, response, toolCall, toolResult } from "../content.ts";
import { Conversation, digest, Links } from "../conversation.ts";
import type { Format, Input, Skipped } from "../format.ts";
import { isObject, type Json, list, object, some, string, timeOf } from "../json.ts";
import { contentWithFiles } from "./chatgpt-content.ts";

export const chatgpt: Format = {
  recognises: (head) =>
    head.some((record) => isObject(record.mapping) && ("current_node" in record || "title" in record)),

  async *read(records, input, skipped) {
    for await (const record of records) {
      if (isObject(record.mapping)) yield await conversationOf(record, input, skipped);
      else skipped.unknown++;
    }
  },
};

/** A number too large for seconds is milliseconds already. */
function fromSeconds(value: unknown): number | undefined {
  return timeOf(typeof value === "number" && value < 1e11 ? value * 1000 : value);
}

interface Visit {
  id: string;
  parent: string | null;
  onlyChild: boolean;
}

/** Parents before children, whatever the order of the keys. Nodes that only form a loop are never reached. */
function* inOrder(mapping: Map<string, Json>): Generator<Visit> {
  const children = new Map<string | null, string[]>();
  for (const [id, node] of mapping) {
    const parent = mapping.has(string(node.parent)) ? string(node.parent) : null;
    const siblings = children.get(parent) ?? [];
    siblings.push(id);
    children.set(parent, siblings);
  }
  const below = (parent: string | null): Visit[] => {
    const order = list(mapping.get(parent ?? "")?.children);
    const ids = (children.get(parent) ?? []).sort((a, b) => order.indexOf(b) - order.indexOf(a));
    return ids.map((id) => ({ id, parent, onlyChild: ids.length === 1 }));
  };
  const stack = below(null);
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    yield visit;
    for (const child of below(visit.id)) stack.push(child);
  }
}

async function conversationOf(record: Json, input: Input, skipped: Skipped): Promise<Conversation> {
  const conversation = new Conversation("chatgpt");
  conversation.id = some(record.conversation_id) ?? some(record.id);
  conversation.title = some(record.title);
  conversation.started = fromSeconds(record.create_time);
  const links = new Links(conversation);
  const mapping = new Map(Object.entries(object(record.mapping)).map(([id, node]) => [id, object(node)]));
  /** Reasoning is a node of its own, and waits here for the response below it. */
  const thoughts = new Map<string | null, string>();
  let reached = 0;
  for (const { id, parent, onlyChild } of inOrder(mapping)) {
    reached++;
    links.goTo(parent);
    const before = conversation.tip;
    const message = object(mapping.get(id)?.message);
    const { content, missing } = await contentWithFiles(message, input);
    const reasoning = thoughts.get(parent) ?? "";
    const last = before?.message;
    if (isReasoning(message)) thoughts.set(id, paragraphs([reasoning, content.text]));
    else if (object(message.author).role === "tool" && last?.kind === "tool" && onlyChild) {
      // A call can have several results, and model APIs take one.
      last.text = paragraphs([last.text, content.text]);
      if (content.attachments) last.attachments = [...(last.attachments ?? []), ...content.attachments];
    } else {
      const messages = messagesOf(message, { id, content, reasoning, last, missing });
      if (!messages) skipped.unknown++;
      if (!messages?.length) thoughts.set(id, reasoning);
      conversation.append(messages ?? [], fromSeconds(message.create_time), id);
    }
    links.mark(id, before);
  }
  skipped.damaged += mapping.size - reached;
  links.goTo(some(record.current_node));
  return conversation;
}

/** The first reasoning models wrote theirs as a tool message, with a caption for before and after. */
function isReasoning(message: Json): boolean {
  const type = object(message.content).content_type;
  const captioned = /^(Thought|Reasoned)/.test(string(object(message.metadata).finished_text));
  return type === "thoughts" || type === "reasoning_recap" || (object(message.author).role === "tool" && captioned);
}

interface Reading {
  id: string;
  content: Content;
  reasoning: string;
  last: Message | undefined;
  missing: string[];
}

function messagesOf(message: Json, { id, content, reasoning, last, missing }: Reading): Message[] | undefined {
  const metadata = object(message.metadata);
  const type = object(message.content).content_type;
  if (type === "user_editable_context") return injected("context", content);
  if (type === "model_editable_context") return injected("note", content);
  switch (object(message.author).role) {
    case undefined:
      return [];
    case "system":
      return injected("note", content);
    case "user": {
      if (metadata.is_visually_hidden_from_conversation === true) return injected("context", content);
      const absent = missing.length > 0 ? `Not in the export: ${missing.join(", ")}` : "";
      if (isEmpty(content)) return absent ? [{ kind: "user", text: `[${absent}]` }] : [];
      return [{ kind: "user", ...content }, ...injected("note", absent)];
    }
    case "assistant": {
      const model = modelOf("openai", metadata.model_slug);
      const recipient = some(message.recipient) ?? "all";
      if (recipient !== "all") {
        return [
          response(
            { reasoning, calls: [toolCall(`call_${digest(id).slice(0, 16)}`, recipient, content.text)] },
            { model },
          ),
        ];
      }
      const stop = object(metadata.finish_details).type === "max_tokens" ? "length" : undefined;
      return isEmpty(content) ? [] : [response({ reasoning }, { ...content, model, stop })];
    }
    case "tool": {
      const call = last?.kind === "assistant" ? last.toolCalls?.[0] : undefined;
      return call ? [toolResult(call.id, content, type === "system_error")] : injected("context", content);
    }
    default:
      return undefined;
  }
}
