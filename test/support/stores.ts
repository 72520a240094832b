import fs from "node:fs";
import { memfs } from "memfs";
import { type Message, type Session, Store } from "../../src/store/index.ts";
import { scratch } from "./scratch.ts";

export const diskStore = (root = scratch()) => new Store({ fs, root });
export const memoryStore = () => new Store({ fs: memfs().fs, root: "/home" });
export const bothStores = [
  { on: "disk", makeStore: () => diskStore() },
  { on: "memfs", makeStore: memoryStore },
];

/** Another process's view of the same files. */
export const reopened = (store: Store) => new Store({ fs: store.disk.fs, root: store.root });

export const user = (text: string): Message => ({ kind: "user", text });
export const assistant = (text: string): Message => ({ kind: "assistant", text, model: "mock/model", stop: "done" });

/** A session with these prompts and replies, in turn. */
export function sessionWith(store: Store, ...texts: string[]) {
  const session = store.create({ name: texts[0] ?? "empty", workspace: "/project" });
  for (const [at, text] of texts.entries()) session.append(at % 2 ? assistant(text) : user(text));
  return session;
}

/** The prompts and replies up to a commit. */
export function spoken(session: Session, commit = session.head) {
  return session.history
    .conversation(commit)
    .filter(({ message }) => message.kind === "user" || message.kind === "assistant")
    .map(({ message }) => message.text);
}
