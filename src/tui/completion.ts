import type { App } from "../app/app.ts";
import { mentionableFiles } from "../app/chat/chat-view.ts";
import { loadAgents } from "../app/config/agents.ts";
import { ALIASES, commandNames, loadCommand } from "../commands/registry.ts";
import { argumentsUsage } from "../commands/usage.ts";
import { oneLine, printable } from "../core/text.ts";
import type { AutocompleteItem } from "./terminal/toolkit.ts";

const MOST_FILES = 50;
const FILES_FRESH_MS = 5000;

/** Suggests `/commands`, `@agents` and `@files`. An item's value replaces the word that was typed. */
export class Completion {
  readonly #app: App;
  #commands: Promise<AutocompleteItem[]> | undefined;
  #files: { listed: Promise<string[]>; at: number } | undefined;

  constructor(app: App) {
    this.#app = app;
  }

  async suggest(word: string, isFirst: boolean): Promise<AutocompleteItem[]> {
    const query = word.replace(/^(\/|@"?)/, "").toLowerCase();
    if (word.startsWith("/")) {
      this.#commands ??= chatCommands();
      const commands = isFirst ? await this.#commands : [];
      const starting = commands.filter(({ label }) => label.startsWith(query));
      if (query) starting.sort((a, b) => a.label.length - b.label.length);
      return starting;
    }
    const isMention = word.startsWith("@");
    const agents = isMention && isFirst ? [...(await loadAgents(this.#app)).values()] : [];
    return [
      ...agents
        .filter(({ name }) => name.startsWith(query))
        .map(({ name, description }) => ({
          value: `@${name}`,
          label: `@${name}`,
          description: `agent: ${oneLine(description, 200)}`,
        })),
      ...bestPaths(await this.#listFiles(), query).map((path) => ({
        value: `${isMention ? "@" : ""}${/\s/.test(path) ? `"${path}"` : path}`,
        label: path,
      })),
    ];
  }

  #listFiles(): Promise<string[]> {
    if (!this.#files || Date.now() - this.#files.at > FILES_FRESH_MS) {
      const typeable = (path: string): boolean => printable(path) === path && !/["\t\n]/.test(path);
      this.#files = { listed: mentionableFiles(this.#app).then((paths) => paths.filter(typeable)), at: Date.now() };
    }
    return this.#files.listed;
  }
}

async function chatCommands(): Promise<AutocompleteItem[]> {
  const items = [...commandNames(), ...ALIASES.keys()].map(async (name) => {
    const command = await loadCommand(name);
    const description = [argumentsUsage(command), command.summary].filter(Boolean).join("  ");
    return command.surfaces?.includes("chat") === false ? [] : [{ value: `/${name}`, label: name, description }];
  });
  return (await Promise.all(items)).flat();
}

/** First by the start of the path, then of the name, then anywhere, then by its letters in order. Short paths first. */
function bestPaths(paths: string[], query: string): string[] {
  const rankOf = (path: string): number => {
    if (path.startsWith(query)) return 0;
    if (path.startsWith(query, path.lastIndexOf("/") + 1)) return 1;
    if (path.includes(query)) return 2;
    let at = 0;
    for (const letter of query) {
      at = path.indexOf(letter, at) + 1;
      if (at === 0) return -1;
    }
    return 3;
  };
  return paths
    .map((path) => ({ path, rank: rankOf(path.toLowerCase()) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
    .slice(0, MOST_FILES)
    .map(({ path }) => path);
}
