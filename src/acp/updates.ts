import { join } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import type { ChatEvent } from "../app/chat/chat.ts";
import type { FileContent } from "../core/files.ts";
import { describeCall } from "../core/headline.ts";
import { fenced } from "../core/markdown.ts";
import { type Entry, type EntryOf, isKind, type ToolCall } from "../core/message.ts";
import { oneLine } from "../core/text.ts";
import type { Session } from "../store/session.ts";

const KINDS = new Map<string, acp.ToolKind>([
  ["read", "read"],
  ["write", "edit"],
  ["edit", "edit"],
  ["shell", "execute"],
  ["grep", "search"],
  ["glob", "search"],
  ["recall", "search"],
  ["task", "think"],
]);
const LARGEST_DIFF_BYTES = 1024 * 1024;
/** Far below the size at which editors drop the connection. */
const CHUNK = /.{1,100000}/gsu;
const MOST_DIFFS = 50;
const LIVE_OUTPUT_CHARS = 4000;

export const textContent = (text: string): acp.ToolCallContent => ({
  type: "content",
  content: { type: "text", text },
});

/** Tells the editor what a chat does, as the protocol's session updates. */
export class Updates {
  readonly send: (update: acp.SessionUpdate) => void;
  /** The call that a permission request is about. */
  lastStarted = "";
  readonly #workspace: string;
  /** Some servers use the same call ids in every reply, and the editor needs them unique. */
  readonly #uses = new Map<string, number>();
  #output = "";

  constructor(workspace: string, send: (update: acp.SessionUpdate) => void) {
    this.#workspace = workspace;
    this.send = send;
  }

  say(text: string): void {
    this.#chunk("agent_message_chunk", `${text}\n\n`);
  }

  /** A notice. As code, because it may quote a path or a server's words. */
  aside(text: string): void {
    this.say(`\n\n${fenced(text)}`);
  }

  show(session: Session | undefined, event: ChatEvent): void {
    if (event.type === "text") this.#chunk("agent_message_chunk", event.delta);
    else if (event.type === "reasoning") this.#chunk("agent_thought_chunk", event.delta);
    else if (event.type === "retry") this.aside(`Retrying (${event.attempt} of ${event.attempts}): ${event.reason}`);
    else if (event.type === "entry" && session) this.#showCalls(session, event.entry);
    else if (event.type === "tool-start") {
      this.lastStarted = this.#idOf(event.call.id);
      this.#output = "";
      this.send({ sessionUpdate: "tool_call_update", toolCallId: this.lastStarted, status: "in_progress" });
    } else if (event.type === "tool-output") {
      this.#output = (this.#output + event.chunk).slice(-LIVE_OUTPUT_CHARS);
      const content = [textContent(fenced(this.#output))];
      this.send({ sessionUpdate: "tool_call_update", toolCallId: this.#idOf(event.callId), content });
    }
  }

  /** A stored message, for a session that is being loaded. */
  replay(session: Session, entry: Entry): void {
    const { message } = entry;
    if (message.kind === "user") this.#chunk("user_message_chunk", message.text);
    if (message.kind === "checkpoint") this.aside(message.reason === "reset" ? "Context cleared" : "Context compacted");
    if (message.kind === "merge" || message.kind === "approval") this.aside(message.text);
    if (message.kind === "assistant") {
      this.#chunk("agent_thought_chunk", message.reasoning?.text ?? "");
      this.#chunk("agent_message_chunk", message.text);
    }
    this.#showCalls(session, entry);
  }

  #showCalls(session: Session, entry: Entry): void {
    if (isKind(entry, "assistant")) for (const call of entry.message.toolCalls ?? []) this.#announce(call);
    if (!isKind(entry, "tool")) return;
    const { callId, failure, text } = entry.message;
    this.send({
      sessionUpdate: "tool_call_update",
      toolCallId: this.#idOf(callId),
      status: failure ? "failed" : "completed",
      content: [...this.#diffs(session, entry), textContent(fenced(text))],
    });
  }

  #announce(call: ToolCall): void {
    this.#uses.set(call.id, (this.#uses.get(call.id) ?? 0) + 1);
    const title = oneLine(describeCall(call), 200);
    const kind = KINDS.get(call.name) ?? "other";
    this.send({ sessionUpdate: "tool_call", toolCallId: this.#idOf(call.id), title, kind, status: "pending" });
  }

  #diffs({ history }: Session, { commit, parents }: EntryOf<"tool">): acp.ToolCallContent[] {
    const bytesOf = (file: FileContent | null): Uint8Array => file?.data ?? new Uint8Array();
    return history
      .changes(parents[0], commit)
      .slice(0, MOST_DIFFS)
      .map(({ path, before, after }) => {
        const sides = [bytesOf(before), bytesOf(after)];
        if (sides.some((data) => data.length > LARGEST_DIFF_BYTES || data.includes(0)))
          return textContent(fenced(`Changed ${path}`));
        const [oldText, newText = ""] = sides.map((data) => new TextDecoder().decode(data));
        return { type: "diff", path: join(this.#workspace, path), oldText: before ? oldText : null, newText };
      });
  }

  #idOf(callId: string): string {
    const uses = this.#uses.get(callId) ?? 1;
    return uses > 1 ? `${callId}#${uses}` : callId;
  }

  #chunk(sessionUpdate: `${"user_message" | "agent_message" | "agent_thought"}_chunk`, text: string): void {
    for (const [part] of text.matchAll(CHUNK)) this.send({ sessionUpdate, content: { type: "text", text: part } });
  }
}
