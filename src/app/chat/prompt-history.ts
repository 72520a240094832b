import { bestEffort } from "../../store/disk.ts";
import { sha1 } from "../../store/git/object.ts";
import type { App } from "../app.ts";

const MOST_PROMPTS = 100;

/** What was typed in this workspace's chats, oldest first. The prompts themselves are safe in their sessions. */
export function promptHistory(app: App): string[] {
  return promptsIn(app, historyPath(app));
}

/** A `/config` line may hold a key, so it is not kept. */
export function rememberPrompt(app: App, text: string): void {
  if (!app.saves || /^\/config\s/i.test(text)) return;
  const prompts = [...promptHistory(app).filter((other) => other !== text), text].slice(-MOST_PROMPTS);
  bestEffort(() => app.disk.replaceCache(historyPath(app), JSON.stringify(prompts)));
}

/** Changes the entries of every workspace, and drops those for which `revise` gives nothing. */
export function revisePrompts(app: App, revise: (typed: string) => string | undefined): void {
  for (const path of app.disk.list(folderOf(app)).map((name) => `${folderOf(app)}/${name}`)) {
    const revised = JSON.stringify(promptsIn(app, path).flatMap((typed) => revise(typed) ?? []));
    if (revised !== String(app.disk.read(path))) app.disk.replace(path, revised);
  }
}

function promptsIn({ disk }: App, path: string): string[] {
  try {
    const saved: unknown[] = JSON.parse(disk.read(path)?.toString() ?? "[]");
    return saved.filter((text) => typeof text === "string");
  } catch {
    return [];
  }
}

function historyPath(app: App): string {
  return `${folderOf(app)}/${sha1(app.workspace)}.json`;
}

function folderOf({ home }: App): string {
  return `${home}/history`;
}
