import { type Entry, isKind, type Message, type Settings } from "../core/message.ts";
import { textForModel } from "./request.ts";

const CHARS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1000;

/** The model and agent that the session was last set to. Another tool's choices do not carry over. */
export function settingsIn(context: Entry[]): Settings {
  const settings: Settings = {};
  for (const { message } of context) {
    if (message.source || !["event", "checkpoint", "approval"].includes(message.kind)) continue;
    settings.model = (message as Settings).model ?? settings.model;
    settings.agent = (message as Settings).agent ?? settings.agent;
  }
  return settings;
}

export function systemPromptIn(context: Entry[]): string | undefined {
  const recorded = context.findLast(({ message }) => message.kind === "event" && message.event === "system");
  return recorded && new TextDecoder().decode(recorded.message.attachments?.[0]?.data);
}

/** The files that the model has seen since the last checkpoint, with the hash of what it saw. */
export function seenIn(context: Entry[]): Map<string, string> {
  const seen = sinceCheckpoint(context).flatMap(({ message }) => ("seen" in message && message.seen) || []);
  return new Map(seen.map(({ path, hash }) => [path, hash]));
}

/** The size of the next request: the server's last count, plus an estimate for what came after it. */
export function tokensIn(context: Entry[]): number {
  const counted = sinceCheckpoint(context).findLast(
    ({ message }) => message.kind === "assistant" && !message.source && message.usage?.input,
  );
  const usage = counted && isKind(counted, "assistant") ? counted.message.usage : undefined;
  const uncounted = counted ? context.slice(context.indexOf(counted) + 1) : context;
  return uncounted.reduce(
    (sum, { message }) => sum + estimateTokens(message),
    (usage?.input ?? 0) + (usage?.output ?? 0),
  );
}

export function estimateTokens(message: Message): number {
  const text =
    message.kind === "assistant"
      ? message.text + (message.toolCalls?.map((call) => call.arguments).join("") ?? "")
      : textForModel(message);
  if (text === undefined) return 0;
  const images = message.attachments?.filter(({ mime }) => mime.startsWith("image/")).length ?? 0;
  // By bytes, since a character outside ASCII is nearer to a whole token.
  return Math.ceil(Buffer.byteLength(text) / CHARS_PER_TOKEN) + images * TOKENS_PER_IMAGE;
}

function sinceCheckpoint(context: Entry[]): Entry[] {
  return context.slice(context.findLastIndex((entry) => isKind(entry, "checkpoint")) + 1);
}
