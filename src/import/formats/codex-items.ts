// The items of a Codex rollout that are not the model's own.
import type { Message } from "../../core/message.ts";
import { type Content, contentOf, injected, paragraphs, prompt, toolResult } from "../content.ts";
import { asText, isObject, type Json, list, object, objects, parseObject, some, string } from "../json.ts";

/** About Codex's own sandbox, tools and instruction files, so wrong or doubled anywhere else. */
const SET_UP =
  /^\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|permissions instructions|recommended_plugins|app-context|\w+_instructions)>)/;
const FOR_THE_MODEL =
  /^\s*(<(turn_aborted|skill|subagent_notification|user_shell_command|user_action|hook_prompt|goal_context|codex_internal_context|external_\w+|agent_message_board_notification)[ >]|Warning: (apply_patch was requested|The maximum number of unified exec|Your account was flagged))/;
const IMAGE_WRAPPER = /^<\/?image( name=.*)?>$/;
const REQUEST = "## My request for Codex:";

export function userMessages(item: Json): Message[] {
  if (item.role !== "user") return injected("note", contentOf(item.content));
  const parts = typeof item.content === "string" ? [{ text: item.content }] : objects(item.content);
  const messages: Message[] = [];
  const own: Json[] = [];
  for (const part of parts) {
    const text = string(part.text);
    const request = text.trimStart().startsWith("#") ? text.indexOf(REQUEST) : -1;
    if (SET_UP.test(text)) messages.push(...injected("note", text));
    else if (FOR_THE_MODEL.test(text)) messages.push(...injected("context", text));
    else if (request >= 0) {
      messages.push(...injected("context", text.slice(0, request).trim()));
      own.push({ text: text.slice(request + REQUEST.length).trim() });
    } else if (!IMAGE_WRAPPER.test(text)) own.push(part);
  }
  return [...messages, ...prompt(contentOf(own))];
}

/** Codex has no error flag, but states the exit code of a command. */
export function resultOf(item: Json): Message {
  const { output } = item;
  const wrapped = isObject(output)
    ? output
    : string(output).startsWith('{"output":')
      ? parseObject(string(output))
      : {};
  const inner = wrapped.output ?? wrapped.content ?? output;
  const content: Content = isObject(inner) ? { text: asText(inner) } : contentOf(inner);
  const header = content.text.slice(0, 200).split("\nOutput:", 1)[0] ?? "";
  const stated = /^(?:Exit code:|Process exited with code) (-?\d+)$/m.exec(header)?.[1];
  const exit = object(wrapped.metadata).exit_code ?? Number(stated ?? 0);
  return toolResult(item.call_id, content, Boolean(exit) || wrapped.success === false);
}

export function spawnedAgent(result: Message): string | undefined {
  return result.text.startsWith('{"agent_id"') ? some(parseObject(result.text).agent_id) : undefined;
}

/** Where the summary is encrypted, the prompts that Codex carried over are all of the new context that can be read. */
export function summaryOf(compacted: Json): string {
  const prompts = objects(compacted.replacement_history)
    .flatMap((item) => (item.role === "user" ? userMessages(item) : []))
    .filter((message) => message.kind === "user");
  return (
    some(compacted.message) ??
    paragraphs([
      "Codex compacted the conversation here and left no readable summary.",
      prompts.length > 0 ? "These are the earlier prompts that it kept:" : "",
      ...prompts.map((message) => message.text),
    ])
  );
}

/** Work that the provider did itself, which has no result to pair with. */
export function hostedCall(item: Json): Message[] {
  if (item.type === "image_generation_call") {
    const picture = contentOf([{ data: item.result, mimeType: "image/png" }]);
    return injected("note", { ...picture, text: `Generated an image: ${string(item.revised_prompt)}` });
  }
  const { query, queries, url } = object(item.action);
  return injected("note", `Searched the web: ${string(query ?? list(queries)[0] ?? url)}`);
}
