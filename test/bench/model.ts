import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { chatFrames, responsesFrames } from "../support/mock-model-wire.ts";

export const ANSWER = "The benchmark's answer.";

/** Answers at once on both APIs, and checks nothing, so that it costs every contender the same. */
export async function startModel() {
  const state = { url: "", lastRequest: Buffer.alloc(0) };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.method !== "POST") return response.writeHead(404).end();
    state.lastRequest = body;
    const answer = { model: "mock", text: [ANSWER], toolCalls: [], usage: { input: 10, output: 5, cached: 0 } };
    const frames = request.url?.endsWith("/responses") ? responsesFrames : chatFrames;
    const { content, ending } = frames(answer, { stream_options: { include_usage: true } });
    const events = [...content, ...ending].map((event: any) => {
      if (event.response) event.response.id ??= "response";
      if (event.response?.usage) event.response.usage.total_tokens = 15;
      return typeof event === "string" ? event : `data: ${JSON.stringify(event)}\n\n`;
    });
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  state.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return state;
}
