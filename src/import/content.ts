// The parts that messages of every format are made from.
import type { AssistantMessage, Attachment, EventMessage, Message, ToolCall, Usage } from "../core/message.ts";
import { amount, asText, isObject, type Json, list, object, some, string } from "./json.ts";

export interface Content {
  text: string;
  attachments?: Attachment[];
}

export function paragraphs(texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** A string, or blocks of text and pictures as any of the model APIs spell them. */
export function contentOf(value: unknown): Content {
  if (typeof value === "string") return { text: value };
  const texts: string[] = [];
  const attachments: Attachment[] = [];
  for (const block of isObject(value) ? [value] : list(value)) {
    const attachment = attachmentOf(object(block));
    if (attachment) attachments.push(attachment);
    else texts.push(typeof block === "string" ? block : textOf(object(block)));
  }
  return { text: paragraphs(texts), ...(attachments.length > 0 && { attachments }) };
}

function textOf(block: Json): string {
  if (block.type === "reasoning" || block.thought === true) return "";
  // A picture that was sent by its address stays an address: an import fetches nothing.
  const address = urlOf(block);
  if (/^https?:/.test(address)) return address;
  return string(block.text ?? block.refusal ?? block.tool_name);
}

function urlOf(block: Json): string {
  const { image_url: image, source, file } = block;
  return string(object(image).url ?? image ?? block.url ?? block.uri ?? object(source).url ?? object(file).file_data);
}

function attachmentOf(block: Json): Attachment | undefined {
  const url = urlOf(block);
  const header = /^data:([^;,]*)[^,]{0,200};base64,/.exec(url);
  const inline = [block.inlineData, block.source, block].map(object).find(({ data }) => typeof data === "string");
  const mime = header?.[1] ?? string(inline?.media_type ?? inline?.mimeType ?? inline?.mime);
  const data = header ? url.slice(header[0].length) : string(inline?.data);
  if (!data || !mime) return undefined;
  const name = some(block.filename ?? block.name ?? object(block.file).filename) ?? mime.replace("/", ".");
  return { name, mime, data: Buffer.from(data, inline?.type === "text" ? "utf8" : "base64") };
}

export function isEmpty(content: Content): boolean {
  return !content.attachments?.length && content.text.trim() === "";
}

export function prompt(content: Content): Message[] {
  return isEmpty(content) ? [] : [{ kind: "user", ...content }];
}

/** Text that no person typed. The model is shown `context` again, and never a `note`. */
export function injected(event: "context" | "note", content: Content | string): Message[] {
  const whole = typeof content === "string" ? { text: content } : content;
  return isEmpty(whole) ? [] : [{ kind: "event", event, ...whole }];
}

export function shellRun(command: string, output: string, failed: boolean): EventMessage {
  return { kind: "event", event: "shell", text: `$ ${command}\n${output}`.trimEnd(), ...(failed && { failed }) };
}

export function toolCall(id: unknown, name: unknown, input: unknown): ToolCall {
  return { id: string(id), name: some(name) ?? "tool", arguments: asText(input) || "{}" };
}

/** The name of the tool is filled in from the call when the result is written. */
export function toolResult(callId: unknown, content: Content, failed = false): Message {
  return { kind: "tool", callId: string(callId), tool: "", ...content, ...(failed && { failure: "error" }) };
}

export function usageOf(input: unknown, output: unknown, cached: unknown): Usage | undefined {
  const usage: Usage = {};
  for (const [key, value] of [
    ["input", input],
    ["output", output],
    ["cached", cached],
  ] as const) {
    const count = amount(value);
    if (count !== undefined) usage[key] = Math.round(count);
  }
  // Tools write zeros for a request that never reported its usage.
  return usage.input || usage.output ? usage : undefined;
}

export function modelOf(provider: unknown, model: unknown): string | undefined {
  return some(model) && [string(provider), model].filter(Boolean).join("/");
}

interface Piece {
  text?: string;
  reasoning?: string;
  calls?: ToolCall[];
}

/** Adds a piece to a response. What it had stays a prefix of what it has. */
export function extend(response: AssistantMessage, { text, reasoning, calls }: Piece): AssistantMessage {
  response.text = paragraphs([response.text, text]);
  if (reasoning) response.reasoning = { text: paragraphs([response.reasoning?.text, reasoning]) };
  if (calls?.length) response.toolCalls = [...(response.toolCalls ?? []), ...calls];
  return response;
}

export function response(piece: Piece, fields: Partial<AssistantMessage> = {}): AssistantMessage {
  return extend({ kind: "assistant", text: "", ...fields }, piece);
}
