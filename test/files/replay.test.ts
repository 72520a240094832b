import { chmodSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { runUserCommand } from "../../src/app/chat/user-command.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck, git, project, scratch, writeFiles } from "../support/scratch.ts";
import { contents, obedientChat, obey } from "./agent.ts";

const checkoutsIn = (folder: string) => readdirSync(folder).filter((name) => name.startsWith("coppice-throwaway-"));

/** Approves each command, so that these tests pass with or without a sandbox. */
async function replaying(cwd: string, setup: { config?: unknown; yes?: boolean } = {}) {
  const temporary = scratch();
  const dialogs = { permit: async () => ({ allow: "once" as const }) };
  const opened = await obedientChat({ cwd, env: { TMPDIR: temporary }, dialogs, ...setup });
  const messagesOf = (id: string) => {
    const { history, head } = opened.app.store.open(id);
    return history.conversation(head).map(({ message }) => message as any);
  };
  const outputsOf = (id: string) => messagesOf(id).flatMap(({ kind, text }) => (kind === "tool" ? text : []));
  async function replay(words = "") {
    const before = contents(cwd, { withGit: true });
    const result = await opened.command(`/replay ${words}`);
    expect(contents(cwd, { withGit: true })).toEqual(before);
    expect(checkoutsIn(temporary)).toEqual([]);
    return result;
  }
  return { ...opened, replay, messagesOf, outputsOf };
}

test("starts from the original's commit and uncommitted changes, whatever came later", async () => {
  const cwd = project({ a: "committed\n", gone: "g\n", ".gitignore": "ignored\n" });
  writeFiles(cwd, { a: "dirty\n", untracked: "u\n", ignored: "IGNORED\n", ".env": "SECRET\n" });
  rmSync(join(cwd, "gone"));
  const { chat, say, replay, outputsOf, messagesOf, app } = await replaying(cwd);
  await say("cat a untracked; LC_ALL=C ls -A | xargs; git log --format=%H; git branch --show-current; echo x >> a");
  const start = git(cwd, "rev-parse", "HEAD");
  git(cwd, "commit", "-qam", "Later");
  const original = chat.session!;

  const { id, path } = await replay();
  expect(outputsOf(id)).toEqual([`dirty\nu\n.git .gitignore a ignored untracked\n${start}\nmain\n`]);
  expect(messagesOf(id)[0].lineage).toEqual({ relation: "replay", session: original.id, commit: original.head });
  expect([fsck(path), fsck(original.path)]).toEqual(["", ""]);
  expect(app.store.latest(cwd)?.id).toBe(original.id);
  expect(git(original.path, "log", "--all", "-p", "--format=")).not.toMatch(/SECRET|IGNORED/);
  expect(git(original.path, "log", "--branches", "--tags", "--name-only", "--format=")).not.toContain("untracked");
});

test("the user's edits between turns are merged into each model's own work", async () => {
  const cwd = project({ a: "1\n2\n3\n4\n5\n", b: "b\n", c: "c\n" });
  const { chat, say, replay, outputsOf, command, read, mock } = await replaying(cwd);
  await say("echo $MODEL >> a; echo $MODEL > $MODEL.txt; echo j > junk");
  writeFiles(cwd, { a: read("a").replace("1", "mine"), b: "committed by me\n" });
  git(cwd, "commit", "-qm", "Mine", "b");
  rmSync(join(cwd, "junk"));
  await runUserCommand(chat, "echo typed | tee -a c", () => {});
  await say("cat a b c | xargs; LC_ALL=C ls | xargs; git log -1 --format=%s");

  const replays = await replay("-m x -m y");
  expect(replays.map(({ id }: any) => outputsOf(id)[1])).toEqual(
    ["x", "y"].map((model) => `mine 2 3 4 5 ${model} committed by me c typed\na b c ${model}.txt\nMine\n`),
  );
  expect(JSON.stringify(mock.requests.at(-1)!.body)).toContain("The user ran a command");
  const { runs, commonFiles } = await command("/sdiff");
  expect(runs.map(({ models, onlyFiles }: any) => [...models, ...onlyFiles])).toEqual([
    ["openai/mock", "mock.txt"],
    ["openai/x", "x.txt"],
    ["openai/y", "y.txt"],
  ]);
  expect(commonFiles).toEqual(["a", "junk"]);
});

test("where an edit clashes with the replay's work, the user's wins and they are told", async () => {
  const { cwd, say, replay, outputsOf, notices } = await replaying(project({ a: "1\n" }));
  await say("echo $MODEL > a");
  writeFiles(cwd, { a: "mine\n" });
  await say("cat a");
  expect(outputsOf((await replay("-m x")).id)[1]).toBe("mine\n");
  expect(notices.join("\n")).toContain("Your edit to a clashes");
});

test("ignored files come along, except what is sensitive and what the original has built", async () => {
  const cwd = project({ ".gitignore": "generated/\ndist/\n.env\n" });
  writeFiles(cwd, { "generated/api": "api\n", "generated/id.pem": "key", "dist/old": "", ".env": "SECRET\n" });
  const { say, replay, outputsOf, notices } = await replaying(cwd);
  await say("LC_ALL=C ls -A . generated | xargs; echo $MODEL | tee dist/answer &> /dev/null; :");
  expect(outputsOf((await replay("-m x")).id)).toEqual([".: .git .gitignore generated generated: api\n"]);
  expect(notices.join("\n")).toContain("sensitive, large or changed since: .env, dist");
});

test("a commit by the original's agent is not taken for the user's edit", async () => {
  const { say, replay, outputsOf } = await replaying(project({ a: "1\n" }));
  await say("echo $MODEL > a; git commit -qam $MODEL");
  await say("cat a; git log -1 --format=%s");
  expect(outputsOf((await replay("-m x")).id)[1]).toBe("x\nx\n");
});

test("a fork of a clone finds the uncommitted changes of the session that it came from", async () => {
  const cwd = project();
  writeFiles(cwd, { draft: "then\n" });
  const { app, chat, say, replay, outputsOf } = await replaying(cwd);
  await say("cat draft");
  rmSync(join(cwd, "draft"));
  const clone = app.store.clone(chat.session!);
  expect(outputsOf((await replay(app.store.fork(clone, clone.head).id)).id)).toEqual(["then\n"]);
});

test("a workspace below the top level, with a submodule", async () => {
  const top = project({ "pkg/a": "a\n", other: "o\n" });
  git(top, "-c", "protocol.file.allow=always", "submodule", "-q", "add", project({ s: "s\n" }), "pkg/sub");
  git(top, "commit", "-qm", "Sub");
  const { cwd, say, replay, outputsOf } = await replaying(join(top, "pkg"));
  await say("cat a ../other sub/s; git -C sub log --format=%an");
  writeFiles(cwd, { a: "mine\n" });
  await say("cat a; git commit -qam x && echo committed");
  const before = contents(top, { withGit: true });
  expect(outputsOf((await replay()).id)).toEqual(["a\no\ns\ntest\n", "mine\ncommitted\n"]);
  expect(contents(top, { withGit: true })).toEqual(before);
});

test("a repository without commits", async () => {
  const cwd = scratch({ a: "then\n" });
  git(cwd, "init", "-q");
  const { say, replay, outputsOf } = await replaying(cwd);
  await say("cat a; echo x > a");
  expect(outputsOf((await replay()).id)).toEqual(["then\n"]);
});

test("a missing start commit is named, and the replay goes on from what there is", async () => {
  const { cwd, say, replay, outputsOf, notices } = await replaying(project({ a: "1\n" }));
  await say("cat a; echo 2 >> a");
  git(cwd, "commit", "-qa", "--amend", "-m", "Rewritten");
  git(cwd, "reflog", "expire", "--expire=now", "--all");
  git(cwd, "gc", "-q", "--prune=now");
  expect(outputsOf((await replay()).id)).toEqual(["1\n"]);
  expect(notices.join("\n")).toMatch(/began at commit \w{8}, which this repository lacks/);
});

test("without git it runs in a copy, with the original's changes taken back", async () => {
  const { cwd, say, replay, outputsOf, notices } = await replaying(scratch({ a: "1\n", b: "b\n" }));
  await say("cat a b; ls; echo 2 >> a; echo n > new");
  writeFiles(cwd, { a: "mine\n" });
  await say("cat a; echo 3 >> a");
  expect(outputsOf((await replay()).id)).toEqual(["1\nb\na\nb\n", "mine\n"]);
  expect(notices.join("\n")).toContain("is not a git repository, so the replay runs in a copy");
});

test("an imported session is replayed with the default model", async () => {
  const { app, cwd, replay, outputsOf } = await replaying(project({ a: "1\n" }));
  const session = app.store.create({ name: "imported", workspace: cwd });
  session.append({ kind: "user", text: "cat a; echo $MODEL", source: "other:1" });
  session.append({ kind: "assistant", text: "No", model: "theirs", source: "other:2" });
  expect(outputsOf((await replay("imported")).id)).toEqual(["1\nmock\n"]);
});

test("the plan agent and the approval are replayed, with the original's model", async () => {
  const { say, command, replay, messagesOf } = await replaying(project());
  await command("/model x");
  await command("/agent plan");
  await say("echo planning");
  await command("/approve");
  const replies = messagesOf((await replay()).id).filter(({ kind }) => ["assistant", "approval"].includes(kind));
  expect(replies.map(({ kind, agent, model }) => `${kind} ${agent} ${model}`)).toEqual([
    ...Array(2).fill("assistant plan openai/x"),
    "approval build openai/x",
    ...Array(2).fill("assistant build openai/x"),
  ]);
});

test("a compaction and a reset are made at the same places", async () => {
  const { say, command, replay, messagesOf, mock } = await replaying(project());
  await say("echo first");
  await say("echo second");
  await command("/compact");
  await say("echo third");
  await command("/reset");
  await say("echo fourth");
  const kept = messagesOf((await replay("-m x")).id).filter(({ kind }) => ["user", "checkpoint"].includes(kind));
  expect(kept.map(({ reason, text, model }) => (reason ? `${reason} ${model}` : text))).toEqual([
    "echo first",
    "echo second",
    "compact openai/x",
    "echo third",
    "reset openai/x",
    "echo fourth",
  ]);
  expect(JSON.stringify(mock.requests.at(-1)!.body.messages)).not.toMatch(/echo (first|second|third)/);
});

test("a subagent works in the replay's copy, with its model, and is counted", async () => {
  const { app, cwd, chat, say, command, replay, messagesOf } = await replaying(project({ a: "1\n" }));
  await say(JSON.stringify({ name: "task", arguments: { prompt: `echo $MODEL >> ${cwd}/a; cat a` } }));
  const { id } = await replay("-m x");
  expect(messagesOf(id).find(({ kind }) => kind === "tool").text).toBe("x saw: 1\nx\n");
  const { runs } = await command("/sdiff");
  expect(runs.map(({ subagents, inputTokens, files }: any) => [subagents, inputTokens, files])).toEqual(
    Array(2).fill([1, 400, ["a"]]),
  );
  expect(app.store.latest(cwd)?.id).toBe(chat.session!.id);
});

test("edits made between the design and its approval are there for the builder", async () => {
  const { cwd, say, command, replay, outputsOf } = await replaying(project({ a: "1\n" }));
  await command("/agent plan");
  await say("echo planning");
  writeFiles(cwd, { a: "mine\n" });
  await command("/approve cat a");
  writeFiles(cwd, { a: "later\n" });
  expect(outputsOf((await replay()).id)[1]).toMatch(/mine\n$/);
});

test("an approval that waits for the next prompt starts no turn of its own", async () => {
  const { cwd, say, command, replay, outputsOf } = await replaying(project({ a: "1\n" }));
  await command("/agent plan");
  await say("echo planning");
  await command("/approve --wait");
  writeFiles(cwd, { a: "mine\n" });
  await say("cat a");
  expect(outputsOf((await replay()).id).slice(1)).toEqual(["mine\n"]);
});

test("rules that deny hold in a replay", async () => {
  const { say, replay, outputsOf } = await replaying(project(), { config: { permissions: { deny: ["shell rm *"] } } });
  await say("rm README.md");
  expect(outputsOf((await replay()).id)[0]).toContain("forbids it");
});

test.runIf(process.platform === "linux")("without a sandbox, --yes does not let a command run", async () => {
  // As on a system that denies it user namespaces.
  const programs = scratch({ bwrap: "#!/bin/sh\nexit 1\n" });
  chmodSync(join(programs, "bwrap"), 0o755);
  const { ok, run, cwd } = installation({ cwd: project(), env: (await mockModel(obey)).env });
  await ok("--yes", `echo x >> ${cwd}/README.md`);
  const before = contents(cwd);
  const { stdout, stderr } = await run(["replay", "--yes", "--json"], {
    env: { PATH: programs + delimiter + process.env.PATH },
  });
  expect(stderr).toContain("No sandbox works on this machine");
  expect(await ok("show", "-s", JSON.parse(stdout).id)).toContain("Permission denied");
  expect(contents(cwd)).toEqual(before);
});

test("the checkout is removed after a failure, Ctrl-C and a kill", async () => {
  const temporary = scratch();
  const mock = await mockModel(
    ({ body }) => ({ hang: { text: "…", hang: true }, fail: { error: "No" } })[body.model as string] ?? "Hi",
  );
  const { ok, run, start } = installation({ cwd: project(), env: { ...mock.env, TMPDIR: temporary } });
  await ok("one thing");
  await ok("-c", "another thing");

  const failed = await run(["replay", "-m", "fail", "--json"]);
  expect([failed.code, JSON.parse(failed.stdout).outcome, mock.requests.length]).toEqual([1, "failed", 3]);
  expect(checkoutsIn(temporary)).toEqual([]);

  for (const signal of ["SIGINT", "SIGKILL"] as const) {
    const asked = mock.requests.length;
    const { child, done } = start(["replay", "-m", "hang"]);
    await expect.poll(() => mock.requests.length, { timeout: 60_000 }).toBe(asked + 1);
    expect(checkoutsIn(temporary)).toHaveLength(1);
    child.kill(signal);
    const { code } = await done;
    if (signal === "SIGINT") expect([code, checkoutsIn(temporary)]).toEqual([130, []]);
    // As after a power cut, which no watching process outlives.
    else mkdirSync(join(temporary, `coppice-throwaway-${child.pid}-left`));
  }
  await ok("replay");
  expect(checkoutsIn(temporary)).toEqual([]);
});

test("nothing is recorded outside git, and what is past the limit is named", async () => {
  const plain = await replaying(scratch({ a: "1" }));
  await plain.say("true");
  expect(git(plain.chat.session!.path, "for-each-ref", "refs/coppice/workspace")).toBe("");

  const { cwd, say, replay, outputsOf, notices } = await replaying(project());
  writeFiles(cwd, { small: "1", first: Buffer.alloc(9 << 20), second: Buffer.alloc(10 << 20) });
  await say("LC_ALL=C ls | xargs");
  expect(outputsOf((await replay()).id)).toEqual(["README.md first small\n"]);
  expect(notices.join("\n")).toMatch(/past the limit: second/);
});
