import { bestEffort } from "../store/disk.ts";
import { sha1 } from "../store/git/object.ts";
import type { App } from "./app.ts";

const MOST_PROMPTS = 100;

/** What was typed in this workspace's chats, oldest first. The prompts themselves are safe in their sessions. */
export function promptHistory(app: App): string[] {
  try {
    const saved: unknown[] = JSON.parse(app.disk.read(historyPath(app))?.toString() ?? "[]");
    return saved.filter((text) => typeof text === "string");
  } catch {
    return [];
  }
}

/** A `/config` line may hold a key, so it is not kept. */
export function rememberPrompt(app: App, text: string): void {
  if (!app.saves || /^\/config\s/i.test(text)) return;
  const prompts = [...promptHistory(app).filter((other) => other !== text), text].slice(-MOST_PROMPTS);
  bestEffort(() => app.disk.replaceCache(historyPath(app), JSON.stringify(prompts)));
}

function historyPath({ home, workspace }: App): string {
  return `${home}/history/${sha1(workspace)}.json`;
}
