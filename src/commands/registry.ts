import { CoppiceError } from "../core/errors.ts";
import { basics } from "./basics/index.ts";
import type { Command, CommandTable } from "./command.ts";
import { context } from "./context/index.ts";
import { files } from "./files/index.ts";
import { history } from "./history/index.ts";
import { servers } from "./servers/index.ts";
import { sessions } from "./sessions/index.ts";
import { sharing } from "./sharing/index.ts";
import { timeline } from "./timeline/index.ts";

export const GROUPS: Record<string, CommandTable> = {
  Basics: basics,
  Sessions: sessions,
  "Time travel": timeline,
  "Context and agents": context,
  "Files and replay": files,
  Sharing: sharing,
  "Import and search": history,
  Servers: servers,
};

export const ALIASES: ReadonlyMap<string, string> = new Map([
  ["quit", "exit"],
  ["clear", "new"],
]);

const COMMANDS = new Map(Object.values(GROUPS).flatMap((table) => Object.entries(table)));

export function commandNames(): string[] {
  return [...COMMANDS.keys()];
}

export function isCommand(name: string): boolean {
  return COMMANDS.has(ALIASES.get(name) ?? name);
}

export async function loadCommand(name: string): Promise<Command> {
  const load = COMMANDS.get(ALIASES.get(name) ?? name);
  if (load) return (await load()).default;
  const similar = await similarCommand(name);
  throw new CoppiceError("usage", `There is no command ${JSON.stringify(name)}`, {
    hint: similar ? `Did you mean \`${similar}\`?` : "`help` lists them.",
  });
}

/** The command that this word is a slip for. The bar is high, since a short word is near to many. */
export async function similarCommand(word: string): Promise<string | undefined> {
  const { distance } = await import("fastest-levenshtein");
  const typed = word.toLowerCase();
  const letters = (text: string): string => [...text].sort().join("");
  const isSlip = (name: string): boolean =>
    (name[0] === typed[0] || name.length > 4) &&
    distance(typed, name) <= (name.length > 6 || letters(name) === letters(typed) ? 2 : 1);
  return commandNames()
    .filter(isSlip)
    .sort((a, b) => distance(typed, a) - distance(typed, b))[0];
}
