import type { Entry, Kind } from "../core/message.ts";
import { bestEffort } from "./disk.ts";
import type { Session } from "./session.ts";
import type { Store } from "./store.ts";

/** Fewer commits are read again sooner than the file is rewritten. */
const WORTH_SAVING = 500;

/** A commit without its text: enough to draw a graph or list the prompts, and then read only the rows that show. */
export interface Outline {
  commit: string;
  parents: string[];
  kind: Kind;
  time: number;
  /** A result's tool, or empty for a reply that calls tools. */
  tool?: string;
}

/** Every commit that the tips lead to, parents first. Commits never change, so what is cached of one stays true. */
export function outlineOf(store: Store, session: Session, tips: string[]): Outline[] {
  const file = fileOf(store, session);
  const cached = load(store, file);
  const known = new Set(cached.map(({ commit }) => commit));
  const added = session.history.mapGraph(tips, outline, (commit) => known.has(commit));
  const all = cached.concat(added);
  if (added.length >= WORTH_SAVING) bestEffort(() => store.disk.replaceCache(file, JSON.stringify(all)));

  const wanted = new Set(tips);
  const reached: Outline[] = [];
  for (const node of all.reverse()) {
    if (!wanted.delete(node.commit)) continue;
    reached.push(node);
    for (const parent of node.parents) wanted.add(parent);
  }
  return reached.reverse();
}

/** Whether `outlineOf` is spared reading the whole session. */
export function hasOutline(store: Store, session: Session): boolean {
  return store.disk.stat(fileOf(store, session)) !== undefined;
}

export function forgetOutlines(store: Store): void {
  store.disk.removeTree(folderOf(store));
}

export function outline({ commit, parents, message }: Entry): Outline {
  const tool = message.kind === "tool" ? message.tool : "toolCalls" in message ? "" : undefined;
  return { commit, parents, kind: message.kind, time: message.time, tool };
}

function load(store: Store, file: string): Outline[] {
  try {
    const cached: Outline[] = JSON.parse(String(store.disk.read(file)));
    return cached.every(({ parents }) => Array.isArray(parents)) ? cached : [];
  } catch {
    return [];
  }
}

function fileOf(store: Store, { id }: Session): string {
  return `${folderOf(store)}/${id}.json`;
}

function folderOf(store: Store): string {
  return `${store.cacheFolder}/outlines-1`;
}
