import type { Attachment } from "../../core/message.ts";
import { MAX_STORED_BYTES } from "../options.ts";

const HEAD_BYTES = 10_000;
const TAIL_BYTES = 20_000;
const GAP_NOTE_BYTES = 100;

/** Keeps the start and the end of a command's output, in bounded memory however much comes. */
export class Output {
  // The system lends pages only as they are written.
  private readonly start = Buffer.allocUnsafe(MAX_STORED_BYTES);
  private kept = 0;
  private tail = Buffer.alloc(0);
  private total = 0;

  add(text: string): void {
    const bytes = Buffer.from(text);
    this.kept += bytes.copy(this.start, this.kept);
    this.tail = Buffer.concat([this.tail, bytes]).subarray(-TAIL_BYTES);
    this.total += bytes.length;
  }

  private shortened(headBytes: number): Buffer {
    const gap = `\n[... ${this.total - headBytes - this.tail.length} bytes left out ...]\n`;
    return Buffer.concat([this.start.subarray(0, headBytes), Buffer.from(gap), this.tail]);
  }

  finish(): { text: string; attachments?: Attachment[] } {
    if (this.total <= HEAD_BYTES + TAIL_BYTES) return { text: this.start.toString("utf8", 0, this.total) };
    const data =
      this.total === this.kept
        ? Buffer.from(this.start.subarray(0, this.kept))
        : this.shortened(MAX_STORED_BYTES - TAIL_BYTES - GAP_NOTE_BYTES);
    return {
      text: this.shortened(HEAD_BYTES).toString(),
      attachments: [{ name: "output.txt", mime: "text/plain", data }],
    };
  }
}
