import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runUserCommand } from "../../src/app/chat/user-command.ts";
import { restoreFiles } from "../../src/app/files/restore.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { project, scratch, writeFiles } from "../support/scratch.ts";
import { obedientChat, obey } from "./agent.ts";

const changedLines = (diff: string) => diff.split("\n").filter((line) => /^[-+](?![-+]{2} )/.test(line));
const writers = ({ lines }: any) => lines.map(({ text, origin }: any) => [text, origin?.prompt.text]);

test("diff shows all uncommitted changes, and --agent only the agent's", async () => {
  const { cwd, chat, say, command } = await obedientChat({ cwd: project({ a: "a\n", b: "b\n" }) });
  writeFiles(cwd, { a: "a\nbefore\n" });
  await say("echo one >> a; echo t > temporary");
  writeFiles(cwd, { a: "a\nbefore\none\nbetween\n" });
  await runUserCommand(chat, "echo typed >> b", () => {});
  await say("echo two >> a; rm temporary");
  expect(changedLines((await command("/diff")).diff)).toEqual(["+before", "+one", "+between", "+two", "+typed"]);
  expect(changedLines((await command("/diff --agent")).diff)).toEqual(["+one", "+two"]);
});

test("blame follows lines through hand edits, line endings and a move", async () => {
  const { cwd, say, command } = await obedientChat({ cwd: scratch({ a: "old\n" }) });
  await say("echo one >> a; echo two >> a");
  writeFiles(cwd, { a: "mine\nold\none\ntwo\n" });
  await say("echo three >> a");
  await say("mv a b");
  writeFiles(cwd, { b: "\ufeffmine\r\nlater\r\nold\r\none\r\n2\r\nthree" });
  expect(writers(await command("/blame b"))).toEqual([
    ["mine", undefined],
    ["later", undefined],
    ["old", undefined],
    ["one", "echo one >> a; echo two >> a"],
    ["2", undefined],
    ["three", "echo three >> a"],
  ]);
  expect(writers(await command(`/blame ${cwd}/b:6`))).toEqual([["three", "echo three >> a"]]);
  await expect(command("/blame b:7")).rejects.toThrow("b has no line 7");
  await expect(command("/blame nothing")).rejects.toThrow("There is no file nothing");
  await expect(command("/blame ../b")).rejects.toThrow("not a file in the workspace");
});

test("blame knows restored lines, deleted files and earlier sessions", async () => {
  const { cwd, chat, say, command, prompts } = await obedientChat();
  await say("echo one > a");
  await chat.open(undefined);
  await say("echo two >> a");
  await say("echo other > a");
  await restoreFiles(chat, { to: prompts()[1]!.commit, yes: true, staying: true });
  const expected = [
    ["one", "echo one > a"],
    ["two", "echo two >> a"],
  ];
  expect(writers(await command("/blame a"))).toEqual(expected);
  rmSync(join(cwd, "a"));
  expect(writers(await command("/blame a"))).toEqual(expected);
  expect(writers(await command(`/blame -s ${chat.session!.id} a:1`))).toEqual([["one", undefined]]);
});

test("in a shell, blame prints the prompt and the reply, and diff prints a patch", async () => {
  const { ok } = installation({ cwd: project({ a: "old\n" }), env: (await mockModel(obey)).env });
  await ok("--yes", "echo new >> a");
  expect((await ok("blame", "a")).replace(/[0-9a-f]{8,}/g, "ID")).toMatchInlineSnapshot(`
    "         1 old
    ID 2 new

    ID shell MODEL=mock; echo new >> a  openai/mock, session ID
      Prompt: echo new >> a
      Reply:  mock saw: [no output]
    "
  `);
  expect(await ok("diff", "--agent")).toBe("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n old\n+new\n");
});
