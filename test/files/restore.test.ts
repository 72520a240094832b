import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { restoreFiles } from "../../src/app/files/restore.ts";
import { git, project, scratch, writeFiles } from "../support/scratch.ts";
import { contents, obedientChat } from "./agent.ts";

const FOLDERS = [
  ["git", project],
  ["plain", scratch],
] as const;

test("previews, points out hand edits and what was not captured, and declining changes nothing", async () => {
  const asked: string[] = [];
  const confirm = async (_: string, detail = "") => asked.push(detail) < 0;
  const cwd = project({ a: "a\n", gone: "g\n", ".gitignore": "*.log\n" });
  const { chat, say, travel, prompts } = await obedientChat({ cwd, dialogs: { confirm } });
  await say("echo more >> a; rm gone; echo n > new; echo l > out.log");
  writeFiles(cwd, { a: "mine\n" });
  const state = () => [contents(cwd), git(chat.session!.path, "for-each-ref"), chat.session!.branch];
  const before = state();

  await expect(travel(prompts()[0]!.commit, { yes: false })).rejects.toMatchObject({ code: "cancelled" });
  expect(state()).toEqual(before);
  expect(asked[0]!.split("\n")).toEqual([
    ...["The restore will:", "  change a", "  create gone", "  delete new"],
    ...["Edited by hand since, and saved in the session first:", "  a"],
    ...["Changed, but not captured, so not restored:", "  out.log: ignored"],
  ]);
});

test("asks again when a file changes while the question is open", async () => {
  const cwd = scratch({ a: "a\n" });
  let questions = 0;
  const confirm = async () => {
    if (questions++ === 0) writeFiles(cwd, { a: "late\n" });
    return true;
  };
  const { say, travel, prompts, read } = await obedientChat({ cwd, dialogs: { confirm } });
  await say("echo more >> a");
  const { undo } = await travel(prompts()[0]!.commit, { yes: false });
  expect([questions, read("a")]).toEqual([2, "a\n"]);
  await travel(undo);
  expect(read("a")).toBe("late\n");
});

test.each(FOLDERS)("in a %s folder, hand edits from before the prompt stay", async (_, make) => {
  const cwd = make({ a: "a\n", b: "b\n" });
  const { say, travel, prompts } = await obedientChat({ cwd });
  await say("echo 1 >> a; echo 1 >> b");
  writeFiles(cwd, { a: "mine\n", b: "mine\n" });
  await say("echo 2 >> a");
  await travel(prompts()[1]!.commit);
  expect(contents(cwd)).toEqual({ a: "mine\n", b: "mine\n" });
});

test("what the user deleted or reverted before the prompt does not come back", async () => {
  const cwd = project({ a: "a\n" });
  const { say, travel, prompts } = await obedientChat({ cwd });
  await say("echo 1 >> a; echo 1 > junk");
  git(cwd, "checkout", "a");
  rmSync(join(cwd, "junk"));
  await say("echo 2 > c");
  await say("echo 3 >> a");
  await travel(prompts()[1]!.commit);
  expect(contents(cwd)).toEqual({ a: "a\n" });
});

test.each(FOLDERS)("in a %s folder, each branch has its own files, and later diffs are exact", async (_, make) => {
  const cwd = make({ a: "a\n", b: "b\n" });
  const { chat, say, travel, prompts, conversation } = await obedientChat({ cwd });
  await say("echo left >> a; echo l > l");
  const [left, first] = [chat.session!.head, prompts()[0]!];
  await travel(first.commit, { position: first.parents[0] });
  await say("echo right >> b");
  const right = chat.session!.head;
  const result = conversation().findLast(({ message }) => message.kind === "tool")!;
  expect(git(chat.session!.path, "show", "--format=", "--numstat", result.commit)).toBe("1\t0\tfiles/b");

  await travel(left);
  expect(contents(cwd)).toEqual({ a: "a\nleft\n", b: "b\n", l: "l\n" });
  await travel(right);
  expect(contents(cwd)).toEqual({ a: "a\n", b: "b\nright\n" });
});

test("a restore of files only keeps the conversation, tells the model, and can be taken back", async () => {
  const { chat, cwd, say, prompts, travel, mock, command } = await obedientChat({ cwd: project({ a: "a\n" }) });
  await say("echo 1 >> a; echo n > new");
  const { undo } = await restoreFiles(chat, { to: prompts()[0]!.commit, yes: true, staying: true });
  expect(contents(cwd)).toEqual({ a: "a\n" });
  expect((await command("/diff --agent")).diff).toBe("");
  await say("true");
  expect(prompts()).toHaveLength(2);
  expect(JSON.stringify(mock.requests.at(-1)!.body)).toContain("The user restored these files");
  await travel(undo);
  expect(contents(cwd)).toEqual({ a: "a\n1\n", new: "n\n" });
});

test("a session from elsewhere writes only inside this workspace, and takes no secret from it", async () => {
  const [theirs, outside] = [scratch({ ok: "theirs\n" }), scratch()];
  const cwd = project({ ".gitignore": "local.txt\n" });
  writeFiles(cwd, { ".env": "KEY=mine\n", "local.txt": "mine\n" });
  const { app, chat, travel, notices } = await obedientChat({ cwd });
  const session = app.store.create({ name: "theirs", workspace: theirs });
  const files = (...paths: string[]) =>
    paths.map((path) => ({ path, content: { mode: "file" as const, data: Buffer.from("new\n") } }));
  const result = { kind: "tool", tool: "shell", callId: "1", text: "" } as const;
  session.append(result, { files: files("ok", ".git/hooks/pre-commit", ".env", "local.txt") });
  await chat.open(session);
  const repository = contents(join(cwd, ".git"));

  await travel(session.head);
  expect(contents(cwd)).toMatchObject({ ok: "new\n", ".env": "KEY=mine\n", "local.txt": "mine\n" });
  expect(contents(join(cwd, ".git"))).toEqual(repository);
  expect(contents(theirs)).toEqual({ ok: "theirs\n" });
  expect(git(session.path, "log", "--all", "-p")).not.toContain("mine");
  expect(notices.join("\n")).toContain(`This session is from ${theirs}`);

  symlinkSync(outside, join(cwd, "link"));
  session.append(result, { files: files("link/file") });
  await expect(travel(session.head)).rejects.toMatchObject({ code: "conflict" });
  expect(existsSync(join(outside, "file"))).toBe(false);
});
