// Reads a request of either API into one shape, and refuses whatever the strictest real servers refuse.

export class Rejection extends Error {}

export interface SentMessage {
  role: "user" | "assistant" | "tool";
  text: string;
  /** Data URLs. */
  images?: string[];
  toolCalls?: { id: string; name: string; arguments: string }[];
  callId?: string;
  reasoning?: string;
}

export interface Conversation {
  system: string;
  messages: SentMessage[];
  /** The names of the tools on offer. */
  tools: string[];
}

/** The reasoning that each model has written. */
export type Issued = Map<string, string[]>;

const PLAIN = /^[\w-]{1,64}$/;

function check(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new Rejection(reason);
}

export function sealReasoning(model: string, reasoning: string): string {
  return Buffer.from(JSON.stringify([model, reasoning])).toString("base64");
}

export function readConversation(api: "chat" | "responses", body: any, issued: Issued): Conversation {
  check(typeof body.model === "string" && body.model, "model is required");
  check(body.stream === true, "only streamed requests are served");
  check(body.tools?.length !== 0, "tools must not be an empty array");
  check((body.prompt_cache_key?.length ?? 0) <= 64, "prompt_cache_key is longer than 64 characters");
  const tools = (body.tools ?? []).map((tool: any) => {
    const { name, parameters } = (api === "chat" ? tool.function : tool) ?? {};
    check(tool.type === "function" && PLAIN.test(name ?? ""), `malformed tool name: ${name}`);
    check(parameters?.type === "object", `the parameters of ${name} must be an object schema`);
    return name;
  });
  check(new Set(tools).size === tools.length, "tool names must be unique");
  const { system, messages } = api === "chat" ? readChat(body) : readResponses(body);
  checkMessages(messages, issued.get(body.model) ?? []);
  return { system, messages, tools };
}

function readContent(content: any, textType: string, imageType?: string): Pick<SentMessage, "text" | "images"> {
  if (typeof content === "string") return { text: content };
  check(Array.isArray(content) && content.length, "content must be a string or a non-empty array");
  const images: string[] = [];
  const texts: string[] = [];
  for (const part of content) {
    if (part.type === textType) {
      check(part.text, "a text part must not be empty");
      texts.push(part.text);
      continue;
    }
    check(imageType && part.type === imageType, `a part of type ${part.type} is not allowed here`);
    const url = imageType === "image_url" ? part.image_url?.url : part.image_url;
    check(/^data:image\/(png|jpeg|gif|webp);base64,[\w+/]+=*$/.test(url), "unsupported image");
    images.push(url);
  }
  return { text: texts.join("\n"), ...(images.length ? { images } : {}) };
}

function readChat(body: any): Omit<Conversation, "tools"> {
  check(Array.isArray(body.messages), "messages is required");
  const [first] = body.messages;
  const system = first?.role === "system" ? readContent(first.content, "text").text : undefined;
  check(system !== "", "the system message must not be empty");
  const messages = body.messages.slice(system ? 1 : 0).map(({ role, content, ...rest }: any): SentMessage => {
    if (role === "user") return { role, ...readContent(content, "text", "image_url") };
    if (role === "tool") return { role, callId: rest.tool_call_id, ...readContent(content, "text") };
    check(role === "assistant", `the role ${role} is not allowed here`);
    check(rest.tool_calls?.length !== 0, "tool_calls must not be an empty array");
    const message: SentMessage = { role, ...readContent(content ?? "", "text") };
    if (rest.tool_calls) message.toolCalls = rest.tool_calls.map((call: any) => ({ id: call.id, ...call.function }));
    if (rest.reasoning_content) message.reasoning = rest.reasoning_content;
    return message;
  });
  return { system: system ?? "", messages };
}

function readResponses(body: any): Omit<Conversation, "tools"> {
  check(body.store === false, "store must be false");
  check(Array.isArray(body.input), "input is required");
  const messages: SentMessage[] = [];
  const assistant = (): SentMessage => {
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", text: "" });
    return messages.at(-1)!;
  };
  for (const [index, item] of body.input.entries()) {
    if (item.type === "reasoning") {
      check(item.encrypted_content, `item ${item.id} not found: items are not kept when store is false`);
      check(Array.isArray(item.summary), "a reasoning item needs a summary");
      const next = body.input[index + 1];
      check(next && next.role !== "user", "a reasoning item was provided without its required following item");
      const [model, reasoning] = JSON.parse(Buffer.from(item.encrypted_content, "base64").toString());
      check(model === body.model, "reasoning that this model did not issue");
      assistant().reasoning = reasoning;
    } else if (item.type === "function_call") {
      const message = assistant();
      const call = { id: item.call_id, name: item.name, arguments: item.arguments };
      message.toolCalls = [...(message.toolCalls ?? []), call];
    } else if (item.type === "function_call_output") {
      messages.push({ role: "tool", callId: item.call_id, ...readContent(item.output, "input_text", "input_image") });
    } else if (item.role === "assistant") {
      const { text } = readContent(item.content, "output_text");
      check(text, `input ${index} is empty`);
      assistant().text += text;
    } else {
      check(item.role === "user", `the item ${item.type ?? item.role} is not allowed here`);
      messages.push({ role: "user", ...readContent(item.content, "input_text", "input_image") });
    }
  }
  return { system: body.instructions ?? "", messages };
}

function isJsonObject(text: unknown): boolean {
  try {
    return typeof text === "string" && JSON.stringify(JSON.parse(text)).startsWith("{");
  } catch {
    return false;
  }
}

function checkMessages(messages: SentMessage[], issued: string[]): void {
  check(messages[0]?.role === "user", "the conversation must start with a user message");
  const used = new Set<string>();
  const open = new Set<string | undefined>();
  for (const [index, { role, text, images, toolCalls = [], callId, reasoning }] of messages.entries()) {
    check(text.trim() || images || toolCalls.length, `message ${index} (${role}) is empty`);
    check(!/\p{Surrogate}/u.test(text), `message ${index} has a lone surrogate`);
    check(!reasoning || issued.includes(reasoning), "reasoning that this model did not issue");
    if (role === "tool") check(open.delete(callId), `the result for ${callId} does not follow its call`);
    else check(!open.size, `no result directly after the call ${[...open]}`);
    for (const call of toolCalls) {
      check(PLAIN.test(call.id ?? ""), `malformed call id: ${call.id}`);
      check(!used.has(call.id), `duplicate call id: ${call.id}`);
      check(PLAIN.test(call.name ?? ""), `malformed name in the call ${call.id}`);
      check(isJsonObject(call.arguments), `the arguments of ${call.id} are not a JSON object`);
      used.add(call.id);
      open.add(call.id);
    }
  }
  check(!open.size, `no result directly after the call ${[...open]}`);
  check(messages.at(-1)?.role !== "assistant", "the conversation must not end with an assistant message");
}
