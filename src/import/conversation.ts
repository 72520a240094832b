import { createHash } from "node:crypto";
import type { Message } from "../core/message.ts";
import { MAX_SESSION_BYTES, MAX_SESSION_MESSAGES, mebibytes, overLimit } from "./limits.ts";

export interface Node {
  message: Message & { source: string };
  /** Absent for a first message. */
  parent: Node | undefined;
  /** For a checkpoint: the oldest ancestor that stays in the context. */
  keep?: Node;
  /** For a tool result: the tool's id of the session that did the work. */
  subtask?: string;
}

export function digest(...parts: string[]): string {
  return createHash("sha256").update(parts.join("\0")).digest("hex");
}

/** One session of another tool as a tree of messages, parents before their children. */
export class Conversation {
  readonly tool: string;
  /** The tool's id for it. Where there is none, the opening exchange stands in. */
  id: string | undefined;
  title: string | undefined;
  workspace: string | undefined;
  started: number | undefined;
  /** The tool's id of the session that started this one as a subagent. */
  subtaskOf: string | undefined;
  /** The tool's id of the session whose messages this one begins with. */
  forkOf: string | undefined;
  /** Files of its subagents, which are imported with it. */
  readonly related: string[] = [];
  readonly nodes: Node[] = [];
  /** Bookmarks, by the id of the record that each is on. */
  readonly labels: Map<string, { name: string; node: Node | undefined }> = new Map();
  /** Where the tool would go on. Follows each message that is added. */
  tip: Node | undefined;
  readonly #uses = new Map<string, number>();
  #bytes = 0;

  constructor(tool: string) {
    this.tool = tool;
  }

  /**
   * Every message gets a `source` that is unique here and the same when the file has grown.
   * Without an `id` it comes from the message and all before it, so that copies agree as far as they are alike.
   */
  add(parent: Node | undefined, message: Message, id?: string): Node {
    const sizes = (message.attachments ?? []).map(({ data }) => data.length);
    this.#count(sizes.reduce((total, size) => total + size, message.text.length + callsOf(message).length));
    const key = id || contentKey(parent, message.kind, message.text, callsOf(message), sizes.join());
    const uses = this.#uses.get(key) ?? 0;
    this.#uses.set(key, uses + 1);
    const source = `${this.tool}:${key}${uses > 0 ? `+${uses}` : ""}`;
    this.tip = { message: Object.assign(message, { source }), parent };
    this.nodes.push(this.tip);
    return this.tip;
  }

  /** Adds the messages of one record, in a row after the tip. */
  append(messages: Message[], time?: number, id?: string): void {
    for (const message of messages) {
      message.time ??= time;
      this.add(this.tip, message, id && message.kind === "tool" ? `${id}/${message.callId}` : id);
    }
  }

  #count(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > MAX_SESSION_BYTES) throw overLimit("The session", mebibytes(MAX_SESSION_BYTES));
    if (this.nodes.length >= MAX_SESSION_MESSAGES) throw overLimit("The session", `${MAX_SESSION_MESSAGES} messages`);
  }
}

export function contentKey(parent: Node | undefined, ...content: string[]): string {
  return digest(parent?.message.source ?? "", ...content).slice(0, 12);
}

function callsOf(message: Message): string {
  if (message.kind === "tool") return message.callId;
  return message.kind === "assistant" ? (message.toolCalls ?? []).map((call) => call.id + call.arguments).join() : "";
}

/** Finds messages by the ids of the records they came from, also where a record gave none or several. */
export class Links {
  readonly #conversation: Conversation;
  readonly #spans = new Map<string, { before: Node | undefined; last: Node | undefined }>();

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  has(id: string): boolean {
    return this.#spans.has(id);
  }

  /** Moves the tip to a record, or to the start for `null`. A record that is missing leaves it where it is. */
  goTo(id: unknown): void {
    const span = typeof id === "string" ? this.#spans.get(id) : undefined;
    if (span || id === null) this.#conversation.tip = span?.last;
  }

  /** Records that `id` stands for everything between `before` and the tip. */
  mark(id: string, before: Node | undefined): void {
    this.#spans.set(id, { before, last: this.#conversation.tip });
  }

  /** Gives a record a bookmark, or without a name takes it away. */
  label(id: string, name: string | undefined): void {
    const span = this.#spans.get(id);
    if (span && name) this.#conversation.labels.set(id, { name, node: span.last });
    else this.#conversation.labels.delete(id);
  }

  /** If the tip is a checkpoint, makes it keep the messages from that record on. */
  keepFrom(id: string | undefined): void {
    const checkpoint = this.#conversation.tip;
    const span = this.#spans.get(id ?? "");
    if (checkpoint?.message.kind !== "checkpoint" || !span) return;
    let node = checkpoint.parent;
    while (node && node.parent !== span.before) node = node.parent;
    checkpoint.keep = node;
  }
}
