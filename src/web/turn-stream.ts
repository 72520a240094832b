import type { ServerResponse } from "node:http";
import { errorJson } from "./failure.ts";
import type { ApiEvent, Client } from "./live-chat.ts";

/** Keeps a client's HTTP library from giving up on a turn that is silent for long. */
const HEARTBEAT_MS = 15_000;

/**
 * Runs a turn and gives its events as a stream, which the turn never waits for.
 * It rejects if the turn fails before it has begun, so that a wrong request gets an HTTP status.
 */
export function streamTurn(
  connection: ServerResponse,
  turn: (client: Client) => Promise<void>,
): Promise<ReadableStream<Uint8Array>> {
  return new Promise((resolve, reject) => {
    let controller: ReadableStreamDefaultController<Uint8Array> | undefined;
    const leave = (): void => {
      controller = undefined;
    };
    const stream = new ReadableStream<Uint8Array>({
      start(given) {
        controller = given;
      },
      cancel: leave,
    });
    if (connection.destroyed) leave();
    connection.once("close", leave);

    const write = (text: string): void => controller?.enqueue(Buffer.from(text));
    const send = (event: ApiEvent): void => {
      write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      if (event.type === "turn-start") resolve(stream);
    };
    const heartbeat = setInterval(() => write(":\n\n"), HEARTBEAT_MS);
    turn({ send, isListening: () => controller !== undefined })
      .catch((error: unknown) => {
        reject(error);
        send({ type: "error", ...errorJson(error) });
      })
      .finally(() => {
        clearInterval(heartbeat);
        controller?.close();
        leave();
      });
  });
}
