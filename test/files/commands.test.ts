import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, project, scratch, writeFiles } from "../support/scratch.ts";
import { contents, obedientChat } from "./agent.ts";

function bareRemote() {
  const remote = scratch();
  git(remote, "init", "-q", "--bare");
  return remote;
}

test.each([project, scratch])("redo --files brings back each hand edit that undo --files took (%#)", async (make) => {
  const { cwd, say, command } = await obedientChat({ cwd: make({ a: "0\n" }) });
  await say("echo 1 >> a");
  await say("echo 2 >> a; echo b > b");
  writeFiles(cwd, { b: "mine\n" });
  const after = async (line: string) => {
    await command(`/${line} --files --yes`);
    return contents(cwd);
  };
  expect(await after("undo")).toEqual({ a: "0\n1\n" });
  writeFiles(cwd, { a: "mine too\n" });
  expect(await after("undo")).toEqual({ a: "0\n" });
  expect(await after("redo")).toEqual({ a: "mine too\n" });
  expect(await after("redo")).toEqual({ a: "0\n1\n2\n", b: "mine\n" });
});

test("diff --share pushes a commit that is exactly the diff, and nothing else of the workspace", async () => {
  const remote = bareRemote();
  const cwd = project({ a: "a\n", gone: "g\n", ".gitignore": "ignored\n" });
  writeFiles(cwd, { earlier: "PRIVATE draft\n" });
  const { chat, say, command, notices } = await obedientChat({ cwd });
  await say("echo agent >> a");
  writeFiles(cwd, { a: "a\nagent\nmine\n", new: "n\n", ".env": "PRIVATE\n", ignored: "PRIVATE\n" });
  for (const path of ["gone", "earlier"]) rmSync(join(cwd, path));
  const { head } = chat.session!;
  const shown = async (line: string) => git(remote, "show", "--format=", "--numstat", (await command(line)).commit);

  expect(await shown(`/diff --share ${remote} --yes`)).toBe("2\t0\tfiles/a\n0\t1\tfiles/gone\n1\t0\tfiles/new");
  expect(await shown("/diff --share --agent")).toBe("1\t0\tfiles/a");
  expect(git(remote, "cat-file", "--batch-all-objects", "--batch")).not.toContain("PRIVATE");
  expect(notices.join("\n")).toContain("Left out: .env");
  expect(chat.session!.head).toBe(head);
});

test("a diff that is declined or holds a secret does not stay for a later push", async () => {
  const remote = bareRemote();
  const { cwd, chat, command } = await obedientChat({ cwd: project(), dialogs: { confirm: async () => false } });
  await expect(command(`/diff --share ${remote}`)).rejects.toThrow("There are no changes to share");
  writeFiles(cwd, { a: "plain\n" });
  await expect(command(`/diff --share ${remote}`)).rejects.toMatchObject({ code: "cancelled" });
  writeFiles(cwd, { a: `token = "ghp_${"aB3dE6gH9".repeat(4)}"\n` });
  await expect(command(`/diff --share ${remote} --yes`)).rejects.toMatchObject({ code: "secret" });
  expect([...chat.session!.branches().keys()]).toEqual(["main"]);
  expect(git(remote, "for-each-ref")).toBe("");
});
