// A scripted model on loopback that speaks Chat Completions and Responses, and refuses what a strict server refuses.
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Conversation, type Issued, Rejection, readConversation } from "./mock-model-rules.ts";
import { type Answer, chatFrames, responsesFrames } from "./mock-model-wire.ts";

export interface MockRequest extends Conversation {
  api: "chat" | "responses";
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
  /** The text of the last user message. */
  prompt: string;
}

export interface MockReplyOptions {
  /** An array is sent one element a chunk; a string, one word a chunk. */
  text?: string | string[];
  reasoning?: string;
  /** `arguments` is sent as it is if a string, otherwise as JSON. */
  toolCalls?: { name: string; arguments: unknown; id?: string }[];
  /** Estimated from the lengths when absent; null sends none. */
  usage?: { input: number; output: number; cached?: number } | null;
  /** Ends as if the output limit was reached. */
  length?: boolean;
  /** Fails with this status (400 if only `error` is given). */
  status?: number;
  /** A message, or the whole `error` object. */
  error?: string | Record<string, unknown>;
  headers?: Record<string, string>;
  /** Sends the content, then stays silent until the client leaves. */
  hang?: boolean;
  /** Sends the content, then ends without finishing: cleanly, or by resetting the connection. */
  cut?: boolean | "reset";
  /** Before the first byte. */
  delayMs?: number;
  /** Between chunks. */
  chunkDelayMs?: number;
  /** Sends the content, then waits for this before finishing. */
  until?: Promise<unknown>;
  /** The exact events to stream instead: an object as `data:`, a string as it is. */
  events?: unknown[];
  /** The exact body to send instead of a stream: an object as JSON, a string as it is. */
  body?: unknown;
}

export type MockReply = string | MockReplyOptions;
type Responder = (request: MockRequest) => MockReply | Promise<MockReply>;
export type MockScript = (MockReply | Responder)[] | Responder;

export interface MockOptions {
  /** What `/models` lists. When given, any other model is answered with 404. */
  models?: string[];
  /** When given, any other key is answered with 401. */
  key?: string;
  /** In tokens of four bytes. A longer request is answered with `context_length_exceeded`. */
  contextWindow?: number;
}

export interface MockModel {
  /** The base URL, ending in `/v1`. */
  url: string;
  env: { OPENAI_BASE_URL: string; OPENAI_API_KEY: string; COPPICE_MODEL: string };
  /** The well-formed requests for a reply, in order. */
  requests: MockRequest[];
  /** Why each malformed request was refused. Running out of script counts too. */
  rejections: string[];
  close(): Promise<void>;
}

export async function startMockModel(script: MockScript, options: MockOptions = {}): Promise<MockModel> {
  const requests: MockRequest[] = [];
  const rejections: string[] = [];
  const issued: Issued = new Map();
  const closing = new AbortController();
  let replies = 0;
  let calls = 0;

  async function nextReply(request: MockRequest): Promise<MockReplyOptions> {
    const step = typeof script === "function" ? script : script[replies++];
    if (step === undefined) throw new Rejection(`the script has no reply number ${replies}`);
    const reply = typeof step === "function" ? await step(request) : step;
    return typeof reply === "string" ? { text: reply } : reply;
  }

  function answerOf(reply: MockReplyOptions, model: string, input: number): Answer {
    const text = typeof reply.text === "string" ? (reply.text.match(/\s*\S+|\s+/g) ?? []) : (reply.text ?? []);
    const toolCalls = (reply.toolCalls ?? []).map((call) => ({
      id: call.id ?? `call_${++calls}`,
      name: call.name,
      arguments: typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments),
    }));
    const usage = reply.usage === undefined ? { input, output: text.length + toolCalls.length } : reply.usage;
    if (reply.reasoning) issued.set(model, [...(issued.get(model) ?? []), reply.reasoning]);
    return { model, text, toolCalls, usage, reasoning: reply.reasoning, length: reply.length };
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const bytes = await buffer(incoming);
    const { headers, url: path = "" } = incoming;
    const route = path.split("?")[0];
    if (options.key && headers.authorization !== `Bearer ${options.key}`) {
      return fail(response, 401, { message: "Incorrect API key provided.", code: "invalid_api_key" });
    }
    if (route === "/v1/models") {
      return send(response, 200, { object: "list", data: (options.models ?? ["mock"]).map((id) => ({ id })) });
    }
    const api = route === "/v1/responses" ? "responses" : route === "/v1/chat/completions" ? "chat" : undefined;
    if (!api || incoming.method !== "POST") return fail(response, 404, `Unknown request URL: ${path}`);

    const body = JSON.parse(bytes.toString());
    if (options.models && !options.models.includes(body.model)) {
      return fail(response, 404, { message: `The model \`${body.model}\` does not exist.`, code: "model_not_found" });
    }
    const conversation = readConversation(api, body, issued);
    const prompt = conversation.messages.findLast((message) => message.role === "user")?.text ?? "";
    const request: MockRequest = { api, path, headers, body, prompt, ...conversation };
    requests.push(request);
    const tokens = Math.ceil(bytes.length / 4);
    if (options.contextWindow && tokens > options.contextWindow) {
      const message = `This model's maximum context length is ${options.contextWindow} tokens.`;
      return fail(response, 400, { message, code: "context_length_exceeded" });
    }

    const reply = await nextReply(request);
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { signal: closing.signal });
    if (reply.body !== undefined) return send(response, reply.status ?? 200, reply.body, reply.headers);
    if (reply.status || reply.error)
      return fail(response, reply.status ?? 400, reply.error ?? "Failed.", reply.headers);

    const answer = answerOf(reply, body.model, tokens);
    const { content, ending } = reply.events
      ? { content: reply.events, ending: [] }
      : api === "chat"
        ? chatFrames(answer, body)
        : responsesFrames(answer, body);
    response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers }).write("");
    for (const event of content) {
      response.write(frame(event));
      if (reply.chunkDelayMs) await sleep(reply.chunkDelayMs, undefined, { signal: closing.signal });
    }
    if (reply.until) await reply.until;
    if (reply.cut === "reset") response.write(": \n\n", () => response.destroy());
    else if (reply.cut) response.end();
    else if (!reply.hang) response.end(ending.map(frame).join(""));
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error: Error) => {
      if (closing.signal.aborted || !incoming.complete) return;
      rejections.push(error instanceof Rejection ? error.message : String(error.stack));
      if (response.headersSent) response.destroy();
      else fail(response, 400, error.message);
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    env: {
      OPENAI_BASE_URL: url,
      OPENAI_API_KEY: options.key ?? "mock-key-0123456789",
      COPPICE_MODEL: options.models?.[0] ?? "mock",
    },
    requests,
    rejections,
    close() {
      closing.abort();
      const closed = new Promise<void>((resolve) => server.close(() => resolve()));
      server.closeAllConnections();
      return closed;
    },
  };
}

function frame(event: any): string {
  if (typeof event === "string") return event;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

function send(response: ServerResponse, status: number, body: unknown, headers?: Record<string, string>): void {
  const type = typeof body === "string" ? "text/html" : "application/json";
  response.writeHead(status, { "content-type": type, ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function fail(
  response: ServerResponse,
  status: number,
  error: string | object,
  headers?: Record<string, string>,
): void {
  send(response, status, { error: typeof error === "string" ? { message: error } : error }, headers);
}
