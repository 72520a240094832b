// Requests go over node:http. Node's fetch, and even its Headers class, which the `OpenAI` client class needs, cost
// more to load than all the rest of a short answer, and fetch cuts a silent body at 300 s.
import type { Agent, ClientRequest, IncomingHttpHeaders, IncomingMessage } from "node:http";
import { Stream } from "openai/core/streaming";
import type { Endpoint } from "./endpoint.ts";
import { notAnApi, ServerError, Silence, tooLong, unfollowedRedirect } from "./failure.ts";

const MAX_BODY_BYTES = 256 * 2 ** 20;
const MAX_REDIRECTS = 5;
const CONNECT_TIMEOUT_MS = 30_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export interface Call {
  url: URL;
  /** Present for a POST. */
  body?: string;
  idleMs: number;
  signal?: AbortSignal;
  onSent?(): void;
}

interface Answer {
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Buffer>;
  /** Changes how long the rest of the body may be silent. */
  setIdle(milliseconds: number): void;
}

/** Keeps the base URL's query, which some gateways need. */
export function apiUrl(endpoint: Endpoint, path: string): URL {
  const url = new URL(endpoint.url);
  url.pathname = `${url.pathname.replace(/(\/chat\/completions|\/responses)?\/*$/, "")}/${path}`;
  return url;
}

function headersFor({ key, dialect, headers }: Endpoint, { body }: Call): Record<string, string> {
  return {
    "user-agent": "coppice",
    accept: "application/json, text/event-stream",
    "accept-encoding": "identity",
    ...(body && { "content-type": "application/json" }),
    ...(key && { authorization: `Bearer ${key}` }),
    // Anthropic lists models only through its own API.
    ...(key && dialect === "anthropic" && !body && { "x-api-key": key, "anthropic-version": "2023-06-01" }),
    ...headers,
  };
}

/** A tunnel through HTTPS_PROXY, which sees the host but neither key nor prompt. `signal` closes it. */
async function proxyAgent(url: URL, signal: AbortSignal): Promise<Agent | undefined> {
  const { https_proxy, HTTPS_PROXY } = process.env;
  if (!(https_proxy || HTTPS_PROXY) || url.protocol !== "https:" || LOOPBACK.test(url.hostname)) return undefined;
  return (await import("./proxy.ts")).tunnelTo(url, signal);
}

async function exchange(
  endpoint: Endpoint,
  call: Call,
): Promise<{ request: ClientRequest; response: IncomingMessage }> {
  // Importing node:http would evaluate all of its exports, and one of those loads fetch.
  const client =
    call.url.protocol === "https:" ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
  const tunnel = new AbortController();
  const agent = await proxyAgent(call.url, tunnel.signal);
  call.signal?.throwIfAborted();
  const method = call.body ? "POST" : "GET";
  const request = client.request(call.url, { method, headers: headersFor(endpoint, call), agent });
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const stop = (error: Error): void => {
      (response ?? request).destroy(error);
      if (!request.socket) tunnel.abort();
      reject(error);
    };
    const cancel = (): void => stop(new Error("Cancelled"));
    call.signal?.addEventListener("abort", cancel);
    const connectMs = Math.min(call.idleMs, CONNECT_TIMEOUT_MS);
    const unreachable = (): void => stop(Object.assign(new Error("No connection"), { code: "ETIMEDOUT" }));
    const connecting = setTimeout(unreachable, connectMs).unref();
    const connected = (): void => {
      clearTimeout(connecting);
      request.setTimeout(call.idleMs, () => stop(new Silence(call.idleMs)));
    };
    request.on("socket", (socket) => (socket.connecting ? socket.once("connect", connected) : connected()));
    request.on("close", () => {
      clearTimeout(connecting);
      call.signal?.removeEventListener("abort", cancel);
    });
    request.on("response", (incoming) => {
      response = incoming;
      resolve({ request, response });
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed a kept connection just as it was taken up again.
      if (!response && request.reusedSocket && error.code === "ECONNRESET") resolve(exchange(endpoint, call));
      else reject(error);
    });
    request.end(call.body, call.onSent);
  });
}

async function* bounded(response: IncomingMessage): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw tooLong(MAX_BODY_BYTES);
    yield chunk;
  }
}

async function readText(body: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Redirects are followed only within the origin, so neither key nor prompt reaches a server that nobody chose. */
async function send(endpoint: Endpoint, call: Call, redirects = 0): Promise<Answer> {
  const { request, response } = await exchange(endpoint, call);
  const { statusCode: status = 0, headers } = response;
  const body = bounded(response);
  if (status < 300) return { headers, body, setIdle: (milliseconds) => request.setTimeout(milliseconds) };
  const text = await readText(body).catch(() => "");
  if (status >= 400 || !headers.location) throw new ServerError(parseJson(text) ?? text, status, headers);
  const url = new URL(headers.location, call.url);
  if (url.origin !== call.url.origin || redirects === MAX_REDIRECTS) throw unfollowedRedirect(endpoint, url);
  return send(endpoint, { ...call, url }, redirects + 1);
}

export async function getJson<T>(
  endpoint: Endpoint,
  url: URL,
  idleMs: number,
  signal?: AbortSignal,
): Promise<T | undefined> {
  const { body } = await send(endpoint, { url, idleMs, signal });
  return parseJson(await readText(body)) as T | undefined;
}

/** The events of a streamed answer. A server that answers with one JSON document gives one event. */
export async function openEvents(
  endpoint: Endpoint,
  call: Call,
): Promise<{ events: AsyncIterable<unknown> | unknown[] } & Pick<Answer, "setIdle">> {
  const { headers, body, setIdle } = await send(endpoint, call);
  let source = body;
  if (/^(application\/json|text\/html)/i.test(headers["content-type"] ?? "")) {
    const text = await readText(body);
    if (!/^\s*(data|event)?:/.test(text)) {
      const document = parseJson(text);
      if (!document) throw notAnApi(endpoint);
      return { events: [document].flat(), setIdle };
    }
    source = (async function* () {
      yield Buffer.from(text);
    })();
  }
  // The decoder reads only `body`; a client without a logger keeps it from printing.
  const events = Stream.fromSSEResponse({ body: source } as unknown as Response, new AbortController(), {} as never);
  return { events, setIdle };
}
