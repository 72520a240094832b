import type { Attachment, Entry, EntryOf, Message, ToolCall } from "../core/message.ts";
import { isKind } from "../core/message.ts";
import type { ModelMessage } from "../core/model.ts";

const PLAIN_ID = /^[\w-]{1,40}$/;
const NO_RESULT = "No result was recorded: the call was interrupted. It may or may not have taken effect.";
const BROKE_OFF: ModelMessage = { role: "user", text: "(That reply broke off with an error. Give it again, whole.)" };

type ToolResult = Extract<ModelMessage, { role: "tool" }>;

/**
 * Turns a live context into messages that a strict server accepts, whichever commit it ends at and whoever wrote it.
 * Each message depends only on what came before it, so one request is a prefix of the next.
 */
export function buildMessages(context: Entry[], model: string): ModelMessage[] {
  const messages: ModelMessage[] = [];
  const usedIds = new Set<string>();
  /** The results of the last reply's calls, by recorded id. They are in place already, and filled in as they come. */
  let awaited: [string, ToolResult][] = [];
  /** On a retry no prompt follows the part of a reply that came, and servers refuse a request that ends with one. */
  let broken: ModelMessage | undefined;
  const askAgain = (): void => {
    if (broken && messages.at(-1) === broken) messages.push(BROKE_OFF);
  };

  for (const entry of summaryFirst(context)) {
    const { message } = entry;
    if (isKind(entry, "assistant")) {
      const recorded = entry.message.toolCalls ?? [];
      if (recorded.length === 0 && !message.text.trim()) continue;
      const toolCalls = recorded.map((call, at) => validCall(call, `call_${entry.commit.slice(0, 16)}_${at}`, usedIds));
      awaited = toolCalls.map((call, at) => [
        recorded[at]?.id ?? "",
        { role: "tool", callId: call.id, text: NO_RESULT },
      ]);
      if (messages.length === 0) messages.push({ role: "user", text: "(The conversation starts here.)" });
      askAgain();
      const sent = reply(entry, toolCalls, model);
      broken = entry.message.stop === "error" ? sent : undefined;
      messages.push(sent, ...awaited.map(([, result]) => result));
      continue;
    }
    const at = message.kind === "tool" ? awaited.findIndex(([id]) => id === message.callId) : -1;
    const result = at < 0 ? undefined : awaited.splice(at, 1)[0]?.[1];
    if (result) Object.assign(result, { text: message.text.trim() ? message.text : "(no output)" }, imagesOf(message));
    else {
      const text = textForModel(message);
      if (text !== undefined)
        messages.push({ role: "user", text: text.trim() ? text : "(empty)", ...imagesOf(message) });
    }
  }
  askAgain();
  return messages;
}

/** What the model is told of a message other than its own; undefined if nothing. */
export function textForModel(message: Message): string | undefined {
  switch (message.kind) {
    case "user":
      return [message.text, ...(message.attachments ?? []).filter(isText).map(quoted)].join("\n\n");
    case "tool":
      return `Result of an earlier call to ${message.tool}:\n${message.text}`;
    case "checkpoint":
      return message.reason === "reset" ? undefined : `Summary of the conversation so far:\n\n${message.text}`;
    case "merge":
    case "approval":
      return message.text;
    case "event":
      if (message.event === "shell") return `The user ran a command:\n${message.text}`;
      return message.event === "context" || (message.event === "verify" && message.failed) ? message.text : undefined;
    default:
      return undefined;
  }
}

/** A checkpoint is written after the messages that it keeps, but tells what came before them. */
export function summaryFirst(context: Entry[]): Entry[] {
  const checkpoint = context.find((entry) => isKind(entry, "checkpoint"));
  return checkpoint ? [checkpoint, ...context.filter((entry) => entry !== checkpoint)] : context;
}

function reply({ message }: EntryOf<"assistant">, toolCalls: ToolCall[], model: string): ModelMessage {
  const isOwn = message.model === model && !message.source;
  return {
    role: "assistant",
    text: message.text.trim() ? message.text : "",
    ...(toolCalls.length > 0 && { toolCalls }),
    ...(isOwn && message.reasoning && { reasoning: message.reasoning }),
  };
}

function validCall(call: ToolCall, spareId: string, usedIds: Set<string>): ToolCall {
  const id = PLAIN_ID.test(call.id) && !usedIds.has(call.id) ? call.id : spareId;
  usedIds.add(id);
  return {
    id,
    name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    arguments: parseArguments(call) ? call.arguments.trim() || "{}" : JSON.stringify({ input: call.arguments }),
  };
}

/** Undefined unless they are a JSON object. Models send nothing for a tool without parameters. */
export function parseArguments(call: ToolCall): Record<string, unknown> | undefined {
  try {
    const input = JSON.parse(call.arguments.trim() || "{}");
    return input && typeof input === "object" && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

function imagesOf(message: Message): { images?: Attachment[] } {
  const images = message.attachments?.filter(({ mime }) => /^image\/(png|jpeg|gif|webp)$/.test(mime));
  return images?.length ? { images } : {};
}

function isText({ mime }: Attachment): boolean {
  return mime.startsWith("text/");
}

function quoted({ name, data }: Attachment): string {
  return `<file path=${JSON.stringify(name)}>\n${new TextDecoder().decode(data)}\n</file>`;
}
