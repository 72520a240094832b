import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Session } from "../../src/store/index.ts";
import { openChat } from "../support/chat.ts";
import { cleanEnv, git, scratch } from "../support/scratch.ts";
import { assistant, user } from "../support/stores.ts";

/** One person's Coppice, in this process. */
export function machine(setup: Parameters<typeof openChat>[0] = {}) {
  const it = openChat(setup);
  const { store, workspace } = it.app;
  const open = (id: string) => store.open(id);
  return {
    ...it,
    store,
    open,
    /** A session of this workspace, with a reply to each prompt. */
    start(name: string, ...prompts: string[]) {
      const session = store.create({ name, workspace });
      talk(session, ...prompts);
      return session;
    },
    /** The branches, and the name. */
    view: (id: string) => ({ branches: Object.fromEntries(open(id).branches()), name: open(id).name() }),
  };
}

export function talk(session: Session, ...prompts: string[]) {
  for (const prompt of prompts) {
    session.append(user(prompt));
    session.append(assistant(`re: ${prompt}`));
  }
}

export const file = (path: string, text: string | Buffer) => ({
  path,
  content: { mode: "file" as const, data: Buffer.from(text) },
});

export function writes(session: Session, path: string, text: string | Buffer) {
  session.append({ kind: "tool", tool: "write", callId: "c", text: "Written" }, { files: [file(path, text)] });
}

/** A bare repository that refuses any forced update. */
export function bareRemote(path = join(scratch(), "sessions.git")) {
  git(scratch(), "init", "-q", "--bare", path);
  git(path, "config", "receive.denyNonFastForwards", "true");
  git(path, "config", "receive.fsckObjects", "true");
  return path;
}

export function remoteBranches(remote: string, id: string) {
  const lines = git(remote, "for-each-ref", "--format=%(refname:lstrip=4) %(objectname)", `refs/heads/sessions/${id}`);
  return Object.fromEntries(lines.split("\n").flatMap((line) => (line ? [line.split(" ")] : [])));
}

/** Every object of a repository, reachable or not, and the names of its refs. */
export function everything(repository: string) {
  const options = { cwd: repository, env: cleanEnv, maxBuffer: 1 << 30 };
  const objects = execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], options).toString("latin1");
  return objects + git(repository, "for-each-ref");
}

/** Made at run time, so that nothing in the sources looks like a key. */
export function noise(seed: number, length: number, alphabet = "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0yZ") {
  let state = seed * 7919 + 13;
  return Array.from({ length }, () => {
    state = (state * 48271) % 2147483647;
    return alphabet[state % alphabet.length];
  }).join("");
}

export const fakeKey = (seed: number) => ["gh", "p_", noise(seed, 36)].join("");
