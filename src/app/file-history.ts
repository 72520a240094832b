import type { FileContent } from "../core/files.ts";
import type { Entry } from "../core/message.ts";
import type { History, StoredChange } from "../store/history.ts";

export interface Recorded extends StoredChange {
  entry: Entry;
}

/** Whether a commit's changes were captured around a tool or command, so that both of their sides are exact. */
export function isCaptured({ message }: Entry): boolean {
  return message.kind === "tool" || (message.kind === "event" && ["shell", "verify"].includes(message.event));
}

/** What each commit does to `files/`. Parents must come before their children. */
export function recordedChanges(history: History, entries: Entry[]): Recorded[] {
  const trees = new Map(entries.map(({ commit, tree }) => [commit, tree]));
  return entries.flatMap((entry) => {
    const [parent] = entry.parents;
    if (parent && trees.get(parent) === entry.tree) return [];
    return history.changes(parent, entry.commit).map((change) => ({ ...change, entry }));
  });
}

/** What a session knows, on all its branches, of the files that were changed in it. */
export class FileHistory {
  readonly #entries: Map<string, Entry>;
  readonly #byPath = new Map<string, Recorded[]>();

  constructor(history: History, tips: string[]) {
    const entries = history.graph(tips);
    this.#entries = new Map(entries.map((entry) => [entry.commit, entry]));
    const changes = recordedChanges(history, entries);
    for (const { path, entry } of changes) if (isCaptured(entry)) this.#byPath.set(path, []);
    for (const change of changes) this.#byPath.get(change.path)?.push(change);
  }

  /** Parents' changes come before their children's. */
  changesTo(path: string): Recorded[] {
    return this.#byPath.get(path) ?? [];
  }

  /** The conversation from `commit` back to the root. */
  line(commit: string): Entry[] {
    const line: Entry[] = [];
    for (let entry = this.#entries.get(commit); entry; entry = this.#entries.get(entry.parents[0] ?? ""))
      line.push(entry);
    return line;
  }

  /**
   * Each file as it was at `commit`. The tree alone cannot say: a file that is missing from it was deleted or not yet
   * touched, and one that is in it may have been edited by hand before the turn began.
   */
  at(commit: string, atPrompt: (prompt: string) => Map<string, FileContent | null>): Map<string, FileContent | null> {
    const line = this.line(commit);
    const age = new Map(line.map((entry, index) => [entry.commit, index]));
    const promptAge = line.findIndex(({ message }) => message.kind === "user");
    const prompt = line[promptAge];
    const seenAtPrompt = prompt && atPrompt(prompt.commit);
    const { later, restOfTurn } = this.#after(commit);

    const stateOf = (path: string, changes: Recorded[]): FileContent | null => {
      const last = changes.findLast(({ entry }) => age.has(entry.commit));
      if (last && (!prompt || (age.get(last.entry.commit) ?? 0) < promptAge)) return last.after;
      const captured = changes
        .filter(({ entry }) => isCaptured(entry))
        .sort((a, b) => a.entry.message.time - b.entry.message.time);
      const next = captured.find(({ entry }) => restOfTurn.has(entry.commit));
      if (next) return next.before;
      if (seenAtPrompt?.has(path)) return seenAtPrompt.get(path) ?? null;
      if (last) return last.after;
      return (captured.find(({ entry }) => later.has(entry.commit)) ?? captured[0])?.before ?? null;
    };
    return new Map(Array.from(this.#byPath, ([path, changes]) => [path, stateOf(path, changes)]));
  }

  #after(commit: string): { later: Set<string>; restOfTurn: Set<string> } {
    const [later, restOfTurn] = [new Set([commit]), new Set([commit])];
    for (const { commit: child, parents, message } of this.#entries.values()) {
      const [parent = ""] = parents;
      if (later.has(parent)) later.add(child);
      if (restOfTurn.has(parent) && message.kind !== "user") restOfTurn.add(child);
    }
    return { later, restOfTurn };
  }
}
