import { CoppiceError } from "../../core/errors.ts";
import type { CommandReply } from "../api.ts";
import type { ErrorJson } from "../failure.ts";
import type { ApiEvent } from "../live-chat.ts";

/** A refusal, with what the command said before it. */
export class Refusal extends CoppiceError {
  readonly notices: string[];

  constructor({ code, message, hint }: ErrorJson, notices: string[] = []) {
    super(code, message, { hint });
    this.notices = notices;
  }
}

/** With a body it is a POST. */
export async function request(path: string, body?: unknown): Promise<Response> {
  const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };
  const post = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, { headers, ...post }).catch(() => {
    throw new CoppiceError("io", "Coppice is not answering", { hint: "Start `coppice serve` and open its address." });
  });
  if (response.ok) return response;
  const { error, notices } = await response.json();
  throw new Refusal(error, notices);
}

export async function requestJson<T>(path: string, body?: unknown): Promise<T> {
  return (await request(path, body)).json();
}

/** Runs apart from the server's current session, so that listing and searching do not count as work in it. */
export function command<T>(name: string, input: object): Promise<CommandReply<T>> {
  return requestJson(`/api/commands/${name}`, { ...input, new: true });
}

/** Resolves when the turn has ended. */
export async function readEvents(response: Response, onEvent: (event: ApiEvent) => void): Promise<void> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) onEvent(JSON.parse(line.slice("data: ".length)));
  }
}
