// What a front end shows of a chat, besides its events.
import { settingsIn, tokensIn } from "../../agent/context.ts";
import { type Entry, isKind, type Settings } from "../../core/message.ts";
import type { Session } from "../../store/session.ts";
import { unifiedDiff } from "../../workspace/diff.ts";
import type { App } from "../app.ts";
import { DEFAULT_AGENT, loadAgents } from "../config/agents.ts";
import type { Chat } from "./chat.ts";

const RECENT_ENTRIES = 80;
const RECENT_CHARS = 200_000;
const LARGEST_DIFFED_BYTES = 1024 * 1024;

export interface FileDiff {
  path: string;
  /** Undefined for a file that is too large. */
  diff(): string | undefined;
}

export interface ChatStatus {
  name?: string;
  branch?: string;
  /** Undefined when none is configured. */
  model?: string;
  agent: string;
  tokens: number;
}

/** The end of the conversation, oldest first, through checkpoints. Nothing older is read. */
export function recentEntries({ history, head }: Session): { entries: Entry[]; isAll: boolean } {
  const entries: Entry[] = [];
  let chars = 0;
  for (const entry of history.walk(head)) {
    entries.push(entry);
    chars += entry.message.text.length;
    // A result is shown with its call, which is in the reply before it.
    const isWhole = entry.message.kind !== "tool" && entry.message.kind !== "files";
    if (entries.length >= RECENT_ENTRIES * (isWhole ? 1 : 2) || (isWhole && chars >= RECENT_CHARS)) break;
  }
  return { isAll: entries.at(-1)?.parents.length === 0, entries: entries.reverse() };
}

/** What an entry did to files. */
export function diffsOf({ history }: Session, { commit, parents }: Entry): FileDiff[] {
  return history.changes(parents[0], commit).map((change) => ({
    path: change.path,
    diff: () =>
      [change.before, change.after].some((file) => file && file.data.length > LARGEST_DIFFED_BYTES)
        ? undefined
        : unifiedDiff(change),
  }));
}

/**
 * What the next turn would use. Unlike starting one, this changes nothing and needs no key.
 * With `quick`, a long live context is not read: `tokens` is then 0 unless a recent reply has the server's count.
 */
export async function chatStatus(chat: Chat, quick = false): Promise<ChatStatus> {
  const { app } = chat;
  const [config, agents, { defaultModelName }] = await Promise.all([
    app.config(),
    loadAgents(app),
    import("./models.ts"),
  ]);
  const fallback = await defaultModelName(app);
  const { session, chosen } = chat;
  const glimpsed = quick && session ? glimpse(session) : undefined;
  const known =
    glimpsed && (glimpsed.model ?? fallback) ? glimpsed : { ...chat.settings, tokens: tokensIn(chat.context()) };
  const agent = chosen.agent ?? known.agent ?? config.agent ?? DEFAULT_AGENT;
  return {
    name: session?.name(),
    branch: session?.branch,
    agent,
    tokens: known.tokens,
    model: chosen.model ?? agents.get(agent)?.model ?? known.model ?? fallback,
  };
}

/** What the recent entries tell. Undefined where the live context is short, and as quickly read. */
function glimpse(session: Session): (Settings & { tokens: number }) | undefined {
  const { entries, isAll } = recentEntries(session);
  if (isAll || entries.some((entry) => isKind(entry, "checkpoint"))) return undefined;
  let settings: Settings = {};
  let isRouted = false;
  let isCounted = false;
  for (const { message } of entries) {
    if (message.kind === "user") isRouted = message.agent !== undefined;
    if (message.kind !== "assistant" || message.source) continue;
    if (!isRouted) settings = message;
    isCounted ||= Boolean(message.usage?.input);
  }
  const { model = settings.model, agent = settings.agent } = settingsIn(entries);
  return { model, agent, tokens: isCounted ? tokensIn(entries) : 0 };
}

export async function mentionableFiles(app: App): Promise<string[]> {
  return (await import("../../workspace/index.ts")).listFiles(app.workspace);
}
