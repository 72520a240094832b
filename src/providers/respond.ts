// One reply: the request, its retries, and how it ended.
import { setTimeout as sleep } from "node:timers/promises";
import { CoppiceError } from "../core/errors.ts";
import type { StopReason } from "../core/message.ts";
import type { ModelEvent, ModelRequest, Reply } from "../core/model.ts";
import { adapt } from "./adapt.ts";
import { CHAT } from "./chat.ts";
import { contextWindowOf, costOf, preloadPrices } from "./facts.ts";
import { CutStream, explain, type Failure, overflow } from "./failure.ts";
import { apiUrl, openEvents } from "./http.ts";
import { Draft } from "./protocol.ts";
import { RESPONSES } from "./responses.ts";
import type { ModelConfig } from "./settings.ts";
import type { Target } from "./target.ts";

const DEFAULT_RETRIES = 4;
const DEFAULT_IDLE_SECONDS = 300;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 30_000;
const MAX_REQUESTED_WAIT_MS = 120_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long a finished reply waits for its usage figures. */
const TRAILER_MS = 2_000;

/** Strict servers refuse a lone surrogate, which cutting a text anywhere can leave. */
function toJson(body: object): string {
  const json = JSON.stringify(body);
  if (!/\\ud[89a-f]/.test(json)) return json;
  return JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}

/** Ollama drops the start of a conversation that does not fit, and says nothing. */
async function refuseSilentTruncation(target: Target, { system, tools, messages }: ModelRequest): Promise<void> {
  if (target.endpoint.dialect !== "ollama") return;
  const window = await contextWindowOf(target);
  const sent = messages.map((message) => [message.text, message.role === "assistant" ? message.toolCalls : ""]);
  const tokens = Math.round(JSON.stringify([system, tools, sent]).length / 4);
  if (!window || tokens <= window) return;
  // The user may now restart Ollama with a larger window.
  target.reportedWindow = undefined;
  throw overflow(target.name, `: about ${tokens} tokens, and its window is ${window}`, target.endpoint);
}

async function stream(
  target: Target,
  request: ModelRequest,
  draft: Draft,
  idleMs: number,
  signal: AbortSignal,
): Promise<void> {
  const { endpoint } = target;
  const protocol = endpoint.api === "responses" ? RESPONSES : CHAT;
  await refuseSilentTruncation(target, request);
  const { events, setIdle } = await openEvents(endpoint, {
    url: apiUrl(endpoint, protocol.path),
    body: toJson(protocol.body(target, request)),
    idleMs,
    signal,
    onSent: () => preloadPrices(target),
  });
  target.reached = true;
  const read = protocol.reader(draft, target);
  let count = 0;
  try {
    for await (const event of events) {
      // Only now is the model sure to be loaded, and its window known.
      if (count++ === 0 && !target.reportedWindow) await refuseSilentTruncation(target, request);
      if (!draft.end) signal.throwIfAborted();
      if (event) read(event as never);
      if (draft.end) setIdle(Math.min(idleMs, TRAILER_MS));
    }
  } catch (error) {
    if (!draft.end) throw error;
  }
  if (count === 0 && endpoint.dialect === "lmstudio") {
    throw overflow(target.name, ", it seems: LM Studio sent an empty reply", endpoint);
  }
  if (!draft.end) throw new CutStream();
  if (draft.end === "filtered") {
    throw new CoppiceError("model", `The content filter of ${endpoint.provider} stopped the reply`, {
      hint: "Reword the prompt, or choose another model.",
    });
  }
}

async function toReply(target: Target, draft: Draft, stop: StopReason, error?: CoppiceError): Promise<Reply> {
  const { text, usage } = draft;
  const calls = stop === "done" ? draft.calls.filter((call) => call.name || call.arguments) : [];
  const toolCalls = calls.map(({ id, name, arguments: json }) => ({
    id: id || `call_${crypto.randomUUID().slice(0, 8)}`,
    name,
    arguments: json || "{}",
  }));
  // Reasoning that broke off has no valid signature.
  const replay = stop === "done" ? draft.replay : undefined;
  const reasoning = replay ? { text: draft.reasoning, replay } : draft.reasoning && { text: draft.reasoning };
  const cost = (target.settings.price ? undefined : draft.cost) ?? (await costOf(target, usage));
  return {
    text,
    toolCalls,
    stop: toolCalls.length ? "tools" : stop,
    ...(reasoning && { reasoning }),
    ...(usage && { usage }),
    ...(cost !== undefined && { cost }),
    ...(error && { error }),
  };
}

/** Undefined when another try is not worth making. */
function retryDelay({ retry, afterMs }: Failure, attempt: number, reached = false): number | undefined {
  if (!retry || (retry === "once" && attempt > 1) || (retry === "down" && attempt === 1 && !reached)) return undefined;
  if (afterMs !== undefined) return afterMs > MAX_REQUESTED_WAIT_MS ? undefined : afterMs;
  return Math.round(Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), MAX_DELAY_MS) * (1 - Math.random() / 4));
}

export async function respond(
  target: Target,
  config: ModelConfig,
  request: ModelRequest,
  signal: AbortSignal,
  onEvent: (event: ModelEvent) => void,
): Promise<Reply> {
  const attempts = (config.retries ?? DEFAULT_RETRIES) + 1;
  const idleMs = Math.min((config.idleTimeoutSeconds ?? DEFAULT_IDLE_SECONDS) * 1000 || MAX_TIMER_MS, MAX_TIMER_MS);
  for (let attempt = 1; ; ) {
    const draft = new Draft(onEvent);
    let failure: Failure;
    try {
      await stream(target, request, draft, idleMs, signal);
      return await toReply(target, draft, draft.end === "length" ? "length" : "done");
    } catch (error) {
      if (signal.aborted) return toReply(target, draft, "interrupted");
      failure = explain(error, target.endpoint, target.name);
    }
    if (failure.window) target.reportedWindow = failure.window;
    const started = draft.text || draft.reasoning;
    const leftOut = failure.complaint && !started && adapt(target, request, failure.complaint);
    if (leftOut === "images") {
      const reason = `Leaving out the images, since ${failure.error.message}`;
      onEvent({ type: "retry", reason, attempt, attempts, delayMs: 0 });
    }
    if (leftOut) continue;
    const delayMs = attempt < attempts ? retryDelay(failure, attempt, target.reached) : undefined;
    if (delayMs === undefined) return toReply(target, draft, "error", failure.error);
    onEvent({ type: "retry", reason: failure.error.message, attempt: ++attempt, attempts, delayMs });
    await sleep(delayMs, undefined, { signal }).catch(() => {});
  }
}
