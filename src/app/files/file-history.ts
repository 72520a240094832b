import { type FileContent, sameContent } from "../../core/files.ts";
import { type Entry, type EntryOf, isKind } from "../../core/message.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import type { StoredFile } from "../../store/format/layout.ts";
import type { History, StoredChange } from "../../store/history.ts";
import type { Session } from "../../store/session.ts";
import { snapshotsIn } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";
import { changesAmong, type Digest, startsAmong } from "../../store/stretches.ts";

type Landmark = Digest["landmarks"][number];

export interface Recorded extends StoredChange {
  entry: Entry;
}

/** Whether a commit's changes were captured around a tool or command, so that both of their sides are exact. */
export function isCaptured({ message }: Entry): boolean {
  return message.kind === "tool" || (message.kind === "event" && ["shell", "verify"].includes(message.event));
}

/** Leaves out the commands that the person ran. */
export function isByAgent(entry: Entry): boolean {
  return isCaptured(entry) && !(entry.message.kind === "event" && entry.message.event === "shell");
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

/** What a session knows, on all its branches, of the files that were changed in it. Ask about a tip, a prompt or `also`. */
export class FileHistory {
  readonly #history: History;
  readonly #landmarks: Map<string, Landmark>;
  readonly #byPath = new Map<string, Recorded[]>();

  readonly #snapshots: Map<string, () => Snapshot>;

  constructor(store: Store, session: Session, also: string = session.head) {
    const { history } = session;
    const { landmarks } = store.catalogue.stretches.graph(history, [...session.tips(), also]);
    // A fork or clone shares its early prompts with the sessions that it came from, which hold their snapshots.
    const ancestors = startsAmong(history, landmarks).flatMap(
      ({ message }) => ("session" in message && message.session) || [],
    );
    const holders = ancestors.filter((id) => id !== session.id && store.has(id)).map((id) => store.open(id));
    this.#snapshots = new Map([...holders, session].flatMap(snapshotsIn));
    this.#history = history;
    this.#landmarks = new Map(landmarks.map((landmark) => [landmark.commit, landmark]));
    const changes = recordedChanges(history, changesAmong(history, landmarks));
    for (const { path, entry } of changes) if (isCaptured(entry)) this.#byPath.set(path, []);
    for (const change of changes) this.#byPath.get(change.path)?.push(change);
  }

  /** Undefined for a prompt that was typed elsewhere, outside git, or during a turn. */
  snapshotAt(prompt: string): Snapshot | undefined {
    return this.#snapshots.get(prompt)?.();
  }

  /** Parents' changes come before their children's. */
  changesTo(path: string): Recorded[] {
    return this.#byPath.get(path) ?? [];
  }

  /** The last prompt at or before `commit`. */
  promptAt(commit: string): EntryOf<"user"> | undefined {
    const prompt = this.#line(commit).find(({ kind }) => kind === "user");
    const entry = prompt && this.#history.entry(prompt.commit);
    return entry && isKind(entry, "user") ? entry : undefined;
  }

  /** What was not captured in the messages that lead to only one of two commits. */
  notCapturedBetween(from: string, to: string): string[] {
    const left = new Set(this.#line(from));
    const apart = [...this.#line(to).filter((landmark) => !left.delete(landmark)), ...left];
    return notCapturedIn(changesAmong(this.#history, apart));
  }

  /**
   * Each file as it was at `commit`. The tree alone cannot say: a file that is missing from it was deleted or not yet
   * touched, and one that is in it may have been edited by hand before the turn began. `wasClean` tells of the files
   * that the prompt's snapshot lacks because they did not differ from the workspace's git commit.
   */
  at(
    commit: string,
    wasClean?: (path: string, version: StoredFile | null) => boolean,
  ): Map<string, FileContent | null> {
    const line = this.#line(commit);
    const age = new Map(line.map((entry, index) => [entry.commit, index]));
    const promptAge = line.findIndex(({ kind }) => kind === "user");
    const prompt = line[promptAge];
    const seenAtPrompt = prompt && this.snapshotAt(prompt.commit)?.files;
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
      const clean = changes.find(({ before }) => wasClean?.(path, before));
      if (clean) return clean.before;
      if (last) return last.after;
      return (captured.find(({ entry }) => later.has(entry.commit)) ?? captured[0])?.before ?? null;
    };
    return new Map(Array.from(this.#byPath, ([path, changes]) => [path, stateOf(path, changes)]));
  }

  /** The conversation from `commit` back to the root. */
  #line(commit: string): Landmark[] {
    const line: Landmark[] = [];
    for (let next = this.#landmarks.get(commit); next; next = this.#landmarks.get(next.parents[0] ?? ""))
      line.push(next);
    return line;
  }

  #after(commit: string): { later: Set<string>; restOfTurn: Set<string> } {
    const [later, restOfTurn] = [new Set([commit]), new Set([commit])];
    for (const { commit: child, parents, kind } of this.#landmarks.values()) {
      const [parent = ""] = parents;
      if (later.has(parent)) later.add(child);
      if (restOfTurn.has(parent) && kind !== "user") restOfTurn.add(child);
    }
    return { later, restOfTurn };
  }
}

/**
 * What the agent did to each file along a conversation. A file has several changes where someone else edited it in
 * between, so none of theirs is counted; and none where the agent's work was taken back.
 */
export function agentChanges(history: History, conversation: Entry[]): StoredChange[] {
  const runs = new Map<string, StoredChange[]>();
  for (const { entry, ...change } of recordedChanges(history, conversation)) {
    const own = runs.get(change.path) ?? [];
    runs.set(change.path, own);
    const last = own.at(-1);
    if (isByAgent(entry)) {
      if (last && sameContent(last.after, change.before)) last.after = change.after;
      else own.push(change);
    } else {
      const undone = own.findIndex(({ before }) => sameContent(before, change.after));
      if (undone >= 0) own.length = undone;
    }
  }
  const sorted = [...runs].sort(([a], [b]) => (a < b ? -1 : 1));
  return sorted.flatMap(([, own]) => own).filter(({ before, after }) => !sameContent(before, after));
}

/** The changes that these commits say they lack, each as `path: reason`. */
export function notCapturedIn(entries: Entry[]): string[] {
  return [...new Set(entries.flatMap(({ message }) => ("notCaptured" in message && message.notCaptured) || []))];
}
