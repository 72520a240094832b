import fs from "node:fs";
import fc from "fast-check";
import isomorphicGit from "isomorphic-git";
import { expect, test, vi } from "vitest";
import { awkwardText } from "../support/awkward-text.ts";
import { fsck, git } from "../support/scratch.ts";
import { diskStore, reopened, sessionWith, spoken, user } from "../support/stores.ts";

test("no text forges or hides a trailer, reaches the terminal raw, or fails fsck", () => {
  const session = sessionWith(diskStore());
  const texts = fc.sample(awkwardText, { seed: 2, numRuns: 150 });
  for (const text of texts) session.append({ kind: "assistant", text, model: text });
  const names = [".git", ".GIT ", "git~1", ".gitmodules", ".gitattributes", "a\\.git", ".g\u200cit", ".gitignore"];
  const files = names.map((path) => ({ path, content: { mode: "symlink" as const, data: Buffer.from("x") } }));
  session.append({ kind: "files", text: "" }, { files });
  fsck(session.path);
  const kinds = git(session.path, "log", "--reverse", "--format=%(trailers:key=Kind,valueonly,separator=+)");
  expect(kinds.split("\n")).toEqual(["session", ...texts.map(() => "assistant"), "files"]);
  expect(git(session.path, "log")).not.toMatch(/[\0\r\x1b\x9b\u202e]/);
});

test("after git gc --aggressive, every object reads as it does in stock git and isomorphic-git", async () => {
  const store = diskStore();
  const session = sessionWith(store);
  const shared = Array.from({ length: 300 }, (_, n) => `line ${n}`).join("\n");
  for (let n = 0; n < 60; n++) {
    const content = { mode: "file" as const, data: Buffer.from(shared.repeat(40) + n) };
    session.append(user(`${shared} ${n}`), { files: [{ path: "big.txt", content }] });
  }
  const before = spoken(session);
  git(session.path, "gc", "--aggressive", "--prune=now", "-q");
  const { objects } = session.repository;
  expect(git(session.path, "verify-pack", "-s", `${objects.packs()[0]?.stem}.idx`)).toMatch(/chain length/);

  const oids = git(session.path, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split("\n");
  expect(objects.list().sort()).toEqual(oids);
  const cache = {};
  for (const oid of oids) {
    const { object } = await isomorphicGit.readObject({ fs, gitdir: session.path, oid, format: "content", cache });
    expect(objects.read(oid).body.equals(object as Uint8Array)).toBe(true);
  }
  session.append(user("after"));
  expect(spoken(store.open(store.fork(session, session.head).id))).toEqual([...before, "after"]);
  fsck(session.path);
});

test("changes made with stock git show in the next listing", () => {
  const store = diskStore();
  const session = sessionWith(store, "1", "2", "3", "4");
  // Far enough on that the catalogue trusts what it has seen.
  vi.spyOn(Date, "now")
    .mockReturnValueOnce(Date.now())
    .mockReturnValue(Date.now() + 60_000);
  const listed = (workspace = "/project") => store.list(workspace).map(({ branch, messages }) => [branch, messages]);
  expect(listed()).toEqual([["main", 4]]);
  git(session.path, "branch", "nested/early", "HEAD~2");
  git(session.path, "symbolic-ref", "HEAD", "refs/heads/nested/early");
  expect(listed()).toEqual([["nested/early", 2]]);
  git(session.path, "update-ref", "refs/heads/nested/early", "main~1");
  expect(listed()).toEqual([["nested/early", 3]]);
  git(session.path, "pack-refs", "--all");
  expect(listed("/else where #1")).toEqual([]);
  git(session.path, "config", "coppice.workspace", "/else where #1");
  expect(listed("/else where #1")).toEqual([["nested/early", 3]]);
  git(store.root, "clone", "-q", "--bare", session.path, "sessions/copied.git");
  expect(store.list().find(({ id }) => id === "copied")).toMatchObject({ name: "1", messages: 3 });
  vi.restoreAllMocks();
});

test("stock git reads any workspace path from the config", () => {
  const workspace = '/a "b" \\ #c;\n日本 ';
  const session = diskStore().create({ name: "x", workspace });
  expect(session.workspace).toBe(workspace);
  expect(git(session.path, "config", "-z", "coppice.workspace")).toBe(`${workspace}\0`);
});

test("a commit made with stock git reads as a note, and a newer format is refused", () => {
  const store = diskStore();
  const session = sessionWith(store, "1");
  const commit = (message: string, ...parent: string[]) =>
    git(session.path, "update-ref", "HEAD", git(session.path, "commit-tree", "HEAD^{tree}", ...parent, "-m", message));
  commit("by hand", "-p", "HEAD");
  session.reload();
  expect(session.history.entry(session.head).message).toMatchObject({ kind: "event", event: "note", text: "by hand" });
  commit("session: x\n\nKind: session\nFormat: 2");
  session.reload();
  expect(() => session.history.context(session.head)).toThrow(expect.objectContaining({ code: "upgrade" }));
  expect(reopened(store).list()[0]?.status).toBe("upgrade");
});

test("a lock left by a dead process is broken", () => {
  const session = sessionWith(diskStore(), "1");
  const lock = `${session.path}/refs/heads/main.lock`;
  fs.writeFileSync(lock, "");
  fs.utimesSync(lock, 1, 1);
  session.append(user("2"));
  expect([session.branch, fs.existsSync(lock)]).toEqual(["main", false]);
});
