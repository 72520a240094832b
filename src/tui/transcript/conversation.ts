import type { Chat, ChatEvent } from "../../app/chat/chat.ts";
import { diffsOf, recentEntries } from "../../app/chat/chat-view.ts";
import { formatDuration } from "../../commands/quantities.ts";
import { describeCall } from "../../core/headline.ts";
import type { Entry, ToolCall } from "../../core/message.ts";
import { dim } from "../terminal/theme.ts";
import { type Block, noticeBlock, spaced } from "./block.ts";
import { callHeading, entryBlocks } from "./entries.ts";
import { markdownBlocks, pieceBlock } from "./markdown.ts";
import { outputLines } from "./output.ts";
import { PieceCutter } from "./pieces.ts";
import type { Transcript } from "./transcript.ts";

const LIVE_OUTPUT_LINES = 6;
const LIVE_OUTPUT_CHARS = 4000;
/** Of a stored reply. */
const LONGEST_REPLY = 40_000;

interface Stream {
  isReasoning: boolean;
  cutter: PieceCutter;
  /** Of the unsettled piece, until more comes. */
  laidOut?: { width: number; lines: string[] };
}

/** Turns a chat's events into the transcript, and holds what is still under way: a reply, and running tools. */
export class Conversation {
  readonly #chat: Chat;
  readonly #transcript: Transcript;
  readonly #running = new Map<string, { description: string; output: string }>();
  #calls: ToolCall[] = [];
  #stream: Stream | undefined;
  /** What is printed of the reply under way. */
  #streamed: Block[] = [];
  #hasStreamedText = false;

  constructor(chat: Chat, transcript: Transcript) {
    this.#chat = chat;
    this.#transcript = transcript;
  }

  showRecent(): void {
    const { session } = this.#chat;
    if (!session) return;
    const { entries, isAll } = recentEntries(session);
    if (!isAll) this.#transcript.add([noticeBlock("Earlier messages are not shown here; /show prints them all.")]);
    for (const entry of entries) this.#show(entry);
  }

  onEvent(event: ChatEvent): void {
    if (event.type === "text" || event.type === "reasoning") this.#onDelta(event.delta, event.type === "reasoning");
    else if (event.type === "tool-start") this.startWork(event.call.id, describeCall(event.call));
    else if (event.type === "tool-output") this.addOutput(event.callId, event.chunk);
    else if (event.type === "entry") this.#show(event.entry);
    else if (event.type === "retry") {
      const discarded = this.#hasStreamedText ? " The partial reply was discarded." : "";
      this.#stream = undefined;
      this.#transcript.remove(this.#streamed);
      this.#endReply();
      const retrying = `Retrying in ${formatDuration(event.delayMs)} (${event.attempt} of ${event.attempts}).`;
      this.#transcript.add([noticeBlock(`${event.reason}${discarded} ${retrying}`, "warning")]);
    }
  }

  startWork(id: string, description: string): void {
    this.#running.set(id, { description, output: "" });
  }

  addOutput(id: string, chunk: string): void {
    const work = this.#running.get(id);
    if (work) work.output = (work.output + chunk).slice(-LIVE_OUTPUT_CHARS);
  }

  endWork(id: string): void {
    this.#running.delete(id);
  }

  /** Keeps in view what came of a turn that ended without recording it. */
  abandon(): void {
    this.#endReply();
    this.#running.clear();
  }

  live(width: number, bullet: string): string[] {
    const work = [...this.#running.values()].flatMap(({ description, output }) => {
      const last = output.trimEnd().split("\n").slice(-LIVE_OUTPUT_LINES).join("\n");
      return [
        "",
        callHeading(dim(bullet), description, width),
        ...outputLines(last, width, { most: LIVE_OUTPUT_LINES }),
      ];
    });
    const stream = this.#stream;
    if (!stream) return work;
    if (stream.laidOut?.width !== width) {
      const block = pieceBlock(stream.cutter.open, stream.isReasoning);
      stream.laidOut = { width, lines: spaced(block, width, false) };
    }
    return [...stream.laidOut.lines, ...work];
  }

  #onDelta(delta: string, isReasoning: boolean): void {
    if (!delta) return;
    if (this.#stream?.isReasoning !== isReasoning) this.#endStream();
    this.#stream ??= { isReasoning, cutter: new PieceCutter() };
    this.#stream.laidOut = undefined;
    this.#hasStreamedText ||= !isReasoning;
    this.#printStreamed(this.#stream.cutter.push(delta).map((piece) => pieceBlock(piece, isReasoning)));
  }

  #endStream(): void {
    const stream = this.#stream;
    this.#stream = undefined;
    if (stream) this.#printStreamed(stream.cutter.end().map((piece) => pieceBlock(piece, stream.isReasoning)));
  }

  #printStreamed(blocks: Block[]): void {
    for (const block of blocks) this.#streamed.push(block);
    if (blocks.length > 0) this.#transcript.add(blocks);
  }

  #endReply(): void {
    this.#endStream();
    this.#streamed = [];
    this.#hasStreamedText = false;
  }

  #show(entry: Entry): void {
    const { message } = entry;
    if (message.kind === "assistant") {
      const unseen = [
        ...(this.#stream ? [] : markdownBlocks(message.reasoning?.text.slice(0, LONGEST_REPLY) ?? "", true)),
        ...(this.#hasStreamedText ? [] : replyBlocks(message.text)),
      ];
      this.#endReply();
      this.#transcript.add(unseen);
      this.#calls = message.toolCalls ?? [];
    }
    const call = message.kind === "tool" ? this.#calls.find(({ id }) => id === message.callId) : undefined;
    if (message.kind === "tool") this.endWork(message.callId);
    const session = this.#chat.requireSession();
    this.#transcript.add(entryBlocks(entry, { call, diffs: () => diffsOf(session, entry) }));
  }
}

function replyBlocks(text: string): Block[] {
  const cut = text.length > LONGEST_REPLY ? [noticeBlock("The rest of this reply is left out; /show prints it.")] : [];
  return [...markdownBlocks(text.slice(0, LONGEST_REPLY)), ...cut];
}
