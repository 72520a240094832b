import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sandboxWorks } from "../../src/workspace/index.ts";
import { git, project, scratch } from "../support/scratch.ts";
import { changed, tree, workspace } from "../workspace/harness.ts";

test("the sandbox works on this machine", async () => {
  expect(await sandboxWorks()).toBe(true);
});

test("a command writes only to the workspace, the writable folders and a private temporary one", async () => {
  const parent = scratch({ "root/a": "1", "other/b": "readable" });
  const [root, cache] = [join(parent, "root"), scratch()];
  symlinkSync("../other", join(root, "link"));
  const { shell } = workspace(root, { sandbox: { writable: [cache, join(parent, "missing")] } });
  const outcome = await shell(`printf 2 | tee a ${cache}/c ../other/b link/new ../new > /dev/null`);
  expect(outcome.exitCode).toBe(1);
  expect(changed(outcome)).toEqual({ a: ["1", "2"] });
  expect([tree(parent), tree(cache)]).toEqual([
    { "root/a": "2", "root/link": "symlink:../other", "other/b": "readable" },
    { c: "2" },
  ]);
  expect((await shell("cat ../other/b")).text).toBe("readable");

  const temporary = (await shell('t=$(mktemp) && echo kept > "$t" && printf %s "$t"')).text;
  expect((await shell(`cat ${temporary} > /dev/stderr`)).text).toBe("kept\n");
  if (process.platform === "linux") expect(existsSync(temporary)).toBe(false);
});

test("with an alias, commands that name the original change only the copy", async () => {
  const original = project({ a: "1\n" });
  const copy = scratch();
  git(copy, "clone", "-q", original, ".");
  const state = () => [tree(original), tree(join(original, ".git"))];
  const before = state();
  const outcome = await workspace(copy, { sandbox: { alias: original } }).shell(
    `echo 2 > ${original}/a && cd ${original} && git commit -qam two && git branch side`,
  );
  expect(outcome.exitCode, outcome.text).toBe(0);
  expect(changed(outcome)).toEqual({ a: ["1\n", "2\n"] });
  expect(git(copy, "log", "-1", "--format=%s", "side")).toBe("two");
  expect(state()).toEqual(before);
});

test("a confined command can be cancelled, and what it changed is kept", async () => {
  const { shell, chunks, controller } = workspace(scratch(), { sandbox: {} });
  const running = shell("echo 1 > a; echo ready; sleep 600");
  await vi.waitFor(() => expect(chunks).toEqual(["ready\n"]), { timeout: 30_000 });
  controller.abort();
  const outcome = await running;
  expect([outcome.failure, changed(outcome)]).toEqual(["interrupted", { a: [null, "1\n"] }]);
});

test.runIf(process.platform === "linux")("the copy may lie inside the folder that it stands for", async () => {
  const original = scratch({ a: "original", "cache/copy/a": "copy" });
  await workspace(join(original, "cache/copy"), { sandbox: { alias: original } }).shell("printf 1 >> a");
  expect(tree(original)).toEqual({ a: "original", "cache/copy/a": "copy1" });
});
