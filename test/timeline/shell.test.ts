import { expect, test } from "vitest";
import { installation } from "../support/cli.ts";
import { fsck, git } from "../support/scratch.ts";
import { assistant, user } from "../support/stores.ts";

function withSessions(...names: string[]) {
  const place = installation({ env: { COPPICE_MODEL: "offline/echo" } });
  const sessions = names.map((name) => {
    const session = place.store.create({ name, workspace: place.cwd });
    for (const text of ["one", "two", "three"])
      for (const message of [user(text), assistant(`re ${text}`)]) session.append(message);
    return session;
  });
  return { ...place, sessions };
}

test("the default session follows use, clone and fork", async () => {
  const { json, ok, sessions } = withSessions("older", "newer");
  await ok("use", "older");
  const { id, path } = sessions[0]!;
  expect(await json("session-id")).toEqual({ id, path, command: `coppice resume ${id}` });
  const fork = await json("fork", "--before", "HEAD~1");
  expect(Object.keys(fork)).toEqual(["id", "path"]);
  await ok("rename", "a", "new", "name");
  const clone = await json("clone");
  expect((await json("sessions")).map(({ id }: any) => id)).toEqual([clone.id, fork.id, id, sessions[1]!.id]);
  expect(await ok("sessions")).toMatch(
    / older .* idle .*re three\n.*└─ a new name .*\n.*└─ a new name \(clone\).*\n.* newer /,
  );
});

test("without a terminal, pickers and ambiguous names list the candidates and fail", async () => {
  const { run, sessions } = withSessions("twin", "twin");
  const ids = sessions.map(({ id }) => id);
  const cases: [string[], string[]][] = [
    [["fork"], ["one", "three", "--before"]],
    [["rewind"], ["one", "three"]],
    [["resume"], ids],
    [["use", "twin"], ids],
    [["delete"], ["--yes"]],
  ];
  for (const [args, words] of cases) {
    const { code, stdout, stderr } = await run(args);
    expect([code, stdout]).toEqual([1, ""]);
    for (const word of words) expect(stderr).toContain(word);
  }
});

test("the tree draws branches, merges, names and folds", async () => {
  const { ok, json, sessions } = withSessions("drawn");
  const session = sessions[0]!;
  await ok("tag", "start", "HEAD~5");
  await ok("undo");
  session.reload();
  session.append(user("look"));
  session.append({
    kind: "assistant",
    text: "",
    toolCalls: ["1", "2"].map((id) => ({ id, name: "read", arguments: "{}" })),
  });
  for (const callId of ["1", "2"])
    session.append({ kind: "tool", tool: "read", callId, text: `line\nneedle${callId}` });
  session.append({ kind: "approval", text: "Go" });
  await ok("merge", "main", "--verbatim");
  const plain = (text: string) => text.replace(/[0-9a-f]{8} /g, "").replace(/(Session|Merged) .*/g, "$1");
  expect(plain(await ok("tree"))).toBe(`● session: Session
● (tag: start) user: one
● assistant: re one
● user: two
● assistant: re two
├─● user: three
│ ● (main) assistant: re three
● │ user: look
┊ │ 2 tool calls: read
● │ design approved
●─╯ (HEAD, undo) merge: Merged
`);
  expect(await json("tree", "needle2")).toMatchObject([{ kind: "tool", active: false }]);
  const fork = await json("fork", "--at", "start");
  expect(await ok("tree", "--family")).toContain(`(${session.id}:main) assistant: re three`);
  expect(await ok("lineage")).toMatch(new RegExp(`^${session.id}.*\n└─ ${fork.id}.*fork at.*this session\n$`));
  expect((await json("log", "-n", "2")).map(({ kind }: any) => kind)).toEqual(["origin", "user"]);
});

test("processes that move and write at once lose no commit", async () => {
  const { run, sessions } = withSessions("contested");
  const { path, head } = sessions[0]!;
  const scripts = [
    ["undo", "undo", "redo", "undo", "redo", "redo"],
    ["checkout main~2", "undo", "checkout main", "undo", "redo", "undo"],
    ["-c a1", "undo", "-c a2", "rewind HEAD", "-c a3", "redo"],
  ];
  const errors = await Promise.all(
    scripts.map(async (lines) => {
      let said = "";
      for (const line of lines) said += (await run(line.split(" "))).stderr;
      return said;
    }),
  );
  expect(
    errors
      .join("")
      .split("\n")
      .filter((line) => /^coppice:/.test(line) && !/nothing to|no prompt/.test(line)),
  ).toEqual([]);
  fsck(path);
  expect(git(path, "rev-list", "--branches")).toContain(head);
  expect(git(path, "log", "--branches", "--format=%s").match(/^user: a\d/gm)).toHaveLength(3);
  expect(git(path, "fsck", "--unreachable")).not.toContain("commit");
});
