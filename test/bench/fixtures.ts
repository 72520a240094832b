// The same conversations as pi's files and as Coppice stores. Each is made once, when a section first needs it.
import fs from "node:fs";
import { Store } from "../../src/store/index.ts";
import { coppice, folder, git, workspace } from "./bench.ts";
import { writePiSession } from "./corpus.ts";
import { run, runWithMemory } from "./measure.ts";

const MESSAGES_A_SESSION = 150;

export type Shape = "imported" | "chatted" | "after git gc" | "never compacted" | "never forked";

function once<A extends unknown[], R>(make: (...args: A) => R) {
  const made = new Map<string, R>();
  return (...args: A) => made.get(args.join()) ?? (made.set(args.join(), make(...args)).get(args.join()) as R);
}

export const openStore = (root: string) => new Store({ fs, root });

/** One session in a home of its own, and pi's file of it. */
export const longSession = once(
  async (messages: number, shape: Shape): Promise<{ home: string; id: string; file: string }> => {
    const name = `${messages}-${shape.replaceAll(" ", "-")}`;
    const home = folder(`home-${name}`);
    const file = writePiSession(folder(`pi-${name}`), 7, messages, shape !== "never compacted");
    if (shape === "after git gc") {
      const chatted = await longSession(messages, "chatted");
      fs.cpSync(`${chatted.home}/sessions`, `${home}/sessions`, { recursive: true });
      fs.cpSync(chatted.file, file);
      git(openStore(home).pathOf(chatted.id), "gc", "-q");
      return { home, id: chatted.id, file };
    }
    const importHome = shape === "chatted" ? folder(`source-${name}`) : home;
    const [{ id }] = JSON.parse((await run(coppice(importHome, "import", file, "--json"))).stdout);
    return { home, id: shape === "chatted" ? chatAgain(importHome, id, home) : id, file };
  },
);

/** Writes a session as a chat does: a synced commit a message, and tidying after each turn. */
function chatAgain(from: string, id: string, home: string) {
  const { history, head } = openStore(from).open(id);
  const session = openStore(home).create({ name: "chatted", workspace });
  const copies = new Map<string, string>();
  for (const { commit, message } of history.conversation(head).slice(1)) {
    if (message.kind === "user") session.tidy();
    const keep = message.kind === "checkpoint" && message.keep ? { keep: copies.get(message.keep) } : {};
    copies.set(commit, session.append({ ...message, ...keep, source: undefined }).commit);
  }
  return session.id;
}

/** Many sessions of one workspace, with what importing them took. */
export const manySessions = once(async (sessions: number) => {
  const [files, home] = [folder(`pi-many-${sessions}`), folder(`home-many-${sessions}`)];
  for (let seed = 0; seed < sessions; seed++) writePiSession(files, seed, MESSAGES_A_SESSION);
  const { ms, mb } = await runWithMemory(coppice(home, "import", files));
  return { files, home, importMs: ms, importMb: mb };
});
