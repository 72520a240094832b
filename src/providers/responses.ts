// The Responses API, with nothing stored on the server.
import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import { ServerError } from "./failure.ts";
import type { Draft, Protocol } from "./protocol.ts";
import { type ReplayItem, responsesBody } from "./responses-request.ts";

const PARAGRAPH = "\n\n";

/** The finished items are the reply; the deltas only showed it coming. */
function finish(draft: Draft, response: Response, streamed: ResponseOutputItem[]): void {
  const items: ReplayItem[] = [];
  const thoughts: string[] = [];
  let text = "";
  for (const item of response.output?.length ? response.output : streamed) {
    if (item.type === "function_call") {
      draft.calls.push({ id: item.call_id, name: item.name, arguments: item.arguments });
      items.push({ type: item.type, id: item.id });
    } else if (item.type === "message") {
      const part = item.content.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join("");
      if (!part) continue;
      text += text ? PARAGRAPH + part : part;
      const end = text.length;
      items.push({ type: item.type, id: item.id, phase: item.phase ?? undefined, start: end - part.length, end });
    } else if (item.type === "reasoning") {
      const { type, id, summary = [], encrypted_content } = item;
      thoughts.push(...[...summary, ...(item.content ?? [])].map((part) => part.text));
      if (encrypted_content) items.push({ type, id, summary, encrypted_content });
    }
  }
  if (text.startsWith(draft.text)) draft.add("text", text.slice(draft.text.length));
  else if (text) draft.text = text;
  if (!draft.reasoning) draft.add("reasoning", thoughts.join(PARAGRAPH));
  while (items.at(-1)?.type === "reasoning") items.pop();
  if (items.some((item) => item.type === "reasoning" || (item.type === "message" && item.phase)))
    draft.replay = { items };
  const { usage, status, incomplete_details: details } = response;
  draft.count({
    input: usage?.input_tokens,
    output: usage?.output_tokens,
    cached: usage?.input_tokens_details?.cached_tokens,
  });
  draft.end = status !== "incomplete" ? "done" : details?.reason === "content_filter" ? "filtered" : "length";
}

function reader(draft: Draft): (event: ResponseStreamEvent) => void {
  const streamed: ResponseOutputItem[] = [];
  const places: Partial<Record<"text" | "reasoning", string>> = {};
  const add = (type: "text" | "reasoning", delta: string, place: string): void => {
    if (!delta) return;
    draft.add(type, draft[type] && places[type] !== place ? PARAGRAPH + delta : delta);
    places[type] = place;
  };

  return (event) => {
    if (draft.end) return;
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        return add("text", event.delta, `${event.output_index}`);
      case "response.reasoning_summary_text.delta":
        return add("reasoning", event.delta, `${event.output_index}.${event.summary_index}`);
      case "response.reasoning_text.delta":
        return add("reasoning", event.delta, `${event.output_index}`);
      case "response.output_item.done":
        return void streamed.push(event.item);
      case "response.completed":
        return finish(draft, event.response, streamed);
      case "response.incomplete":
        return finish(draft, { ...event.response, status: "incomplete" }, streamed);
      case "response.failed":
        throw new ServerError(event.response.error);
      case "error":
        throw new ServerError(event);
      case undefined: {
        // Not an event but a whole document.
        const whole = event as Response;
        if (whole.error) throw new ServerError(whole);
        if (whole.status === "completed" || whole.status === "incomplete") finish(draft, whole, streamed);
      }
    }
  };
}

export const RESPONSES: Protocol = { path: "responses", body: responsesBody, reader };
