import { type CoppiceError, describeError } from "../core/errors.ts";
import type { Reply } from "../core/model.ts";
import { runCalls } from "./calls.ts";
import type { TurnHost } from "./host.ts";
import { buildMessages } from "./request.ts";

const MOST_SHRINKS = 2;

export interface TurnOutcome {
  status: "completed" | "interrupted" | "failed" | "limit";
  /** Of the last reply. */
  text: string;
  error?: CoppiceError;
}

/** Asks the model and runs its calls until it is done. However it ends, the history says so. */
export async function runLoop(host: TurnHost): Promise<TurnOutcome> {
  for (let step = 0; step < host.maxSteps; step++) {
    await host.beforeRequest();
    const { text, toolCalls, stop, error } = await ask(host);
    if (stop === "error") return { status: "failed", text, error };
    if (stop === "interrupted") return { status: "interrupted", text };
    if (stop === "length") return { status: "limit", text };
    if (toolCalls.length === 0) return { status: "completed", text };
    await runCalls(host, toolCalls);
    if (host.signal.aborted) return { status: "interrupted", text };
  }
  host.record({ kind: "event", event: "limit", text: `Stopped after ${host.maxSteps} replies in one turn.` });
  return { status: "limit", text: "" };
}

async function ask(host: TurnHost): Promise<Reply> {
  const { model, system, tools } = host;
  for (let shrinks = 0; ; shrinks++) {
    const started = performance.now();
    const context = host.context();
    const request = { system, tools, messages: buildMessages(context, model.name), cacheKey: context[0]?.commit };
    const reply = await model.respond(request, host.signal, (event) => host.emit(event));
    if (reply.error?.code === "context-overflow" && shrinks < MOST_SHRINKS && (await host.shrink())) continue;
    host.record({
      kind: "assistant",
      ...reply,
      error: reply.error && describeError(reply.error),
      model: model.name,
      agent: host.agent,
      durationMs: Math.round(performance.now() - started),
    });
    return reply;
  }
}
