import type { Message } from "../../core/message.ts";
import {
  contentOf,
  injected,
  modelOf,
  paragraphs,
  prompt,
  response,
  toolCall,
  toolResult,
  usageOf,
} from "../content.ts";
import { asText, isObject, type Json, object, objects, string, sum, timeOf } from "../json.ts";

const REFERENCED_FILES = "--- Content from referenced files ---";
const NOTICES = new Set<unknown>(["info", "error", "warning"]);

export function isSummary(record: Json): boolean {
  return contentOf(record.content).text.slice(-40).includes("</state_snapshot>");
}

/** Absent for a type that is unknown. */
export function messagesOf(record: Json, answered: boolean): Message[] | undefined {
  if (record.type === "user") return userMessages(record, answered);
  if (record.type === "gemini") return responseMessages(record);
  return NOTICES.has(record.type) ? injected("note", contentOf(record.content)) : undefined;
}

function userMessages(record: Json, answered: boolean): Message[] {
  const content = contentOf(record.content);
  if (/^\s*<session_context>/.test(content.text)) return injected("note", content);
  if (/^\s*(<hook_context>|System: Please continue\.$)/.test(content.text)) return injected("context", content);
  const cut = content.text.indexOf(REFERENCED_FILES);
  const typed =
    contentOf(record.displayContent).text || (cut < 0 ? content.text : content.text.slice(0, cut).trimEnd());
  // A command such as /help never reaches the model. A prompt that begins with a path does.
  if (!answered && /^(\?$|\/[a-z][\w:-]*( |$))/.test(typed)) return injected("note", typed);
  const added = content.text.startsWith(typed) ? content.text.slice(typed.length).trim() : content.text;
  return [...prompt({ ...content, text: typed }), ...injected("context", added)];
}

function responseMessages(record: Json): Message[] {
  const calls = objects(record.toolCalls);
  const tokens = object(record.tokens);
  const thoughts = objects(record.thoughts).map(({ subject, description }) =>
    `${string(subject)}\n${string(description)}`.trim(),
  );
  const message = response(
    {
      text: contentOf(record.content).text,
      reasoning: paragraphs(thoughts),
      calls: calls.map((call) => toolCall(call.id, call.name, call.args)),
    },
    {
      model: modelOf("google", record.model),
      usage: usageOf(sum(tokens.input, tokens.tool), sum(tokens.output, tokens.thoughts), tokens.cached),
    },
  );
  return [message, ...calls.filter((call) => call.result || call.status === "error").map(resultOf)];
}

function resultOf(call: Json): Message {
  const parts = Array.isArray(call.result) ? call.result : [call.result];
  const blocks = parts.flatMap((part) => {
    const answer = object(part).functionResponse;
    if (!isObject(answer)) return [part];
    const { output, error } = object(answer.response);
    return [asText(output ?? error ?? answer.response), ...objects(answer.parts)];
  });
  const content = contentOf(blocks);
  const result = toolResult(
    call.id,
    { ...content, text: content.text || string(call.resultDisplay) },
    call.status === "error",
  );
  return { ...result, time: timeOf(call.timestamp), ...(call.status === "cancelled" && { failure: "interrupted" }) };
}
