import { addAbortSignal } from "node:stream";
import { CoppiceError } from "../../core/errors.ts";
import { MAX_TEXT_BYTES } from "../../store/format/encode.ts";
import type { Interaction } from "../interaction.ts";

const PATIENCE_MS = 2000;

/** All of standard input. Reading stops as soon as it is too long for a prompt. */
export async function readPipedText(ui: Interaction, signal: AbortSignal): Promise<string> {
  const waiting = setTimeout(() => ui.notice("Waiting for standard input to end; `</dev/null` skips it."), PATIENCE_MS);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(signal, process.stdin) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_TEXT_BYTES) {
        throw new CoppiceError("limit", "The piped input is over the limit of 32 MiB", {
          hint: "Save it as a file, and ask the model to read the parts that it needs.",
        });
      }
      chunks.push(chunk);
    }
  } finally {
    clearTimeout(waiting);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
