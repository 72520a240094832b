// What a front end shows of a chat, besides its events.
import { tokensIn } from "../agent/context.ts";
import type { Entry } from "../core/message.ts";
import type { Session } from "../store/session.ts";
import { unifiedDiff } from "../workspace/diff.ts";
import { DEFAULT_AGENT, loadAgents } from "./agents.ts";
import type { App } from "./app.ts";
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

/** What the next turn would use. Unlike starting one, this changes nothing and needs no key. */
export async function chatStatus(chat: Chat): Promise<ChatStatus> {
  const { app } = chat;
  const [config, agents, { defaultModelName }] = await Promise.all([
    app.config(),
    loadAgents(app),
    import("./models.ts"),
  ]);
  const { session, settings } = chat;
  const agent = settings.agent ?? config.agent ?? DEFAULT_AGENT;
  return {
    name: session?.name(),
    branch: session?.branch,
    agent,
    tokens: tokensIn(chat.context()),
    model: chat.chosen.model ?? agents.get(agent)?.model ?? settings.model ?? (await defaultModelName(app)),
  };
}

export async function mentionableFiles(app: App): Promise<string[]> {
  return (await import("../workspace/index.ts")).listFiles(app.workspace);
}
