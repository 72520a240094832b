import { describeError } from "../core/errors.ts";
import type { ToolCall, ToolMessage } from "../core/message.ts";
import type { ToolOutcome } from "../core/tool.ts";
import { seenIn } from "./context.ts";
import type { TurnHost } from "./host.ts";
import { parseArguments } from "./request.ts";

type Result = Omit<ToolOutcome, "failure"> & Pick<ToolMessage, "failure" | "durationMs">;

const NOT_RUN: Result = { text: "Not run: the user stopped the turn.", failure: "interrupted" };

/** Records one result for each call, in order. Neighbouring read-only calls run side by side. */
export async function runCalls(host: TurnHost, calls: ToolCall[]): Promise<void> {
  const isReadOnly = (call: ToolCall | undefined): boolean =>
    host.tools.some((tool) => tool.name === call?.name && tool.readOnly);
  let running: [ToolCall, Promise<Result>][] = [];
  for (const [at, call] of calls.entries()) {
    running.push([call, runCall(host, call)]);
    if (isReadOnly(call) && isReadOnly(calls[at + 1])) continue;
    for (const [{ id, name }, result] of running) {
      const { changes, ...rest } = await result;
      host.record({ kind: "tool", callId: id, tool: name, ...rest }, changes);
    }
    running = [];
  }
}

/** Never rejects: a failure is a result that the model can act on. */
async function runCall(host: TurnHost, call: ToolCall): Promise<Result> {
  const { signal, tools } = host;
  if (signal.aborted) return NOT_RUN;
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool)
    return failed(`There is no tool "${call.name}". The tools are: ${tools.map(({ name }) => name).join(", ")}.`);
  const input = parseArguments(call);
  if (!input) return failed("The arguments are not a JSON object. Call the tool again with valid JSON.");
  try {
    host.emit({ type: "tool-start", call });
    const { permission, run } = await tool.prepare(input, {
      callId: call.id,
      signal,
      seen: seenIn(host.context()),
      onOutput: (chunk) => host.emit({ type: "tool-output", callId: call.id, chunk }),
    });
    const answer = permission && (await host.permit(permission));
    if (signal.aborted) return NOT_RUN;
    if (answer?.allow === false) {
      return { text: `Permission denied. ${answer.reason ?? "The user said no."}`, failure: "denied" };
    }
    const started = performance.now();
    return { ...(await run()), durationMs: Math.round(performance.now() - started) };
  } catch (error) {
    return signal.aborted
      ? { text: "The user stopped the turn.", failure: "interrupted" }
      : failed(describeError(error));
  }
}

function failed(text: string): Result {
  return { text, failure: "error" };
}
