import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attachFile, listFiles, workspaceTools } from "../../src/workspace/index.ts";
import { git, project, scratch, writeFiles } from "../support/scratch.ts";
import { changed, tree, workspace } from "./harness.ts";

const PNG = Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1");

test("specs are the same in every workspace, and wrong arguments are named", async () => {
  const [a, b] = ["/one", "/two"].map((root) => workspaceTools(workspace(root).options));
  expect(JSON.stringify(a)).toBe(JSON.stringify(b));
  expect(a!.map(({ name, readOnly }) => `${name}${readOnly ? "" : "!"}`).join(" ")).toBe(
    "read write! edit! shell! grep glob",
  );
  const { call } = workspace(scratch({ a: "1" }));
  await expect(call("read", null)).rejects.toThrow('read needs "path" as a string');
  await expect(call("read", { path: "a", limit: -1 })).rejects.toThrow('"limit" as an integer of at least 0');
  expect((await call("read", { path: "a", limit: null })).text).toBe("1\t1");
});

test("read shows text by pages, images and folders, and refuses the rest", async () => {
  const root = scratch({ a: "\ufeff1\r\n2\r\n3\r\n", empty: "", "d/p.png": PNG, bin: "\0", long: "x".repeat(2005) });
  execFileSync("mkfifo", [join(root, "pipe")]);
  const { call } = workspace(root);
  const read = async (path: string, more = {}) => (await call("read", { path, ...more })).text;
  expect(await read("a")).toBe("1\t1\n2\t2\n3\t3");
  expect(await read("a", { offset: 2, limit: 1 })).toBe("2\t2\n[Lines 2-2 of 3. Continue with offset 3.]");
  expect(await read("empty")).toBe("[empty]");
  expect(await read("long")).toMatch(/^1\tx{2000} \[5 more characters\]$/);
  expect(await read(".")).toBe("a\nbin\nd/\nempty\nlong\npipe");
  expect((await call("read", { path: "d/p.png" })).attachments).toEqual([
    { name: "p.png", mime: "image/png", data: PNG },
  ]);
  await expect(read("a", { offset: 9 })).rejects.toThrow("only 3 lines");
  await expect(read("bin")).rejects.toThrow("is binary");
  await expect(read("pipe")).rejects.toThrow("not a regular file");
  await expect(read("a/b")).rejects.toThrow("does not exist");
});

test("reading asks only for sensitive files and those outside, through symlinks too", async () => {
  const outside = scratch({ o: "1" });
  const root = scratch({ a: "1", ".env": "1" });
  symlinkSync(".env", join(root, "notes"));
  symlinkSync(outside, join(root, "out"));
  const { prepare } = workspace(root);
  const asked = async (path: string, tool = "read") => (await prepare(tool, { path, pattern: "1" })).permission?.target;
  for (const free of ["a", join(root, "a"), ".env.example", "env.ts", "id_rsa.pub", "..a"])
    expect(await asked(free)).toBeUndefined();
  for (const path of [".env", "d/.ENV.local", "prod.env", "id_ed25519", "tls.key", ".ssh/x", ".npmrc"])
    expect(await asked(path)).toBe(path);
  expect(await asked("notes")).toBe(".env");
  expect(await asked("notes", "grep")).toBe(".env");
  for (const tool of ["read", "grep", "glob"]) expect(await asked("out", tool)).toBe(outside);

  const swapped = await prepare("read", { path: "a" });
  rmSync(join(root, "a"));
  symlinkSync(".env", join(root, "a"));
  await expect(swapped.run()).rejects.toThrow("now leads to another file");
});

test("a file must have been read and be unchanged, also after the user was asked", async () => {
  const root = scratch({ a: "one\n" });
  const { call, prepare } = workspace(root);
  const edit = (old_string: string, new_string: string) => ({ path: "./a", old_string, new_string });
  await expect(call("edit", edit("one", "two"))).rejects.toThrow("a has not been read");
  await expect(call("write", { path: "a", content: "" })).rejects.toThrow("a has not been read");
  await call("read", { path: join(root, "a") });
  expect(changed(await call("edit", edit("one", "two")))).toEqual({ a: ["one\n", "two\n"] });
  const [proposed, creation] = [
    await prepare("edit", edit("two", "$&")),
    await prepare("write", { path: "n", content: "" }),
  ];
  expect(proposed.permission).toEqual({
    action: "edit",
    target: "a",
    diff: "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-two\n+$&\n",
  });
  writeFiles(root, { a: "two\nby hand\n", n: "by hand" });
  await expect(proposed.run()).rejects.toThrow("has changed since");
  await expect(creation.run()).rejects.toThrow("has changed since");
  await expect(call("edit", edit("two", "3"))).rejects.toThrow("has changed since it was read");
  expect(tree(root)).toEqual({ a: "two\nby hand\n", n: "by hand" });
});

async function after(bytes: string, tool: string, input: object) {
  const root = scratch({ f: Buffer.from(bytes, "latin1") });
  const { call } = workspace(root);
  await call("read", { path: "f" });
  await call(tool, { path: "f", ...input });
  return tree(root).f;
}

test.each([
  ["a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"],
  ["a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"],
  ["a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "n\na\nB\nc\nd", "n\r\na\r\nB\nc\r\nd\n"],
  ["a\r\nb\nc\r\n", "b", "b\nb2", "a\r\nb\nb2\nc\r\n"],
  ["\xef\xbb\xbfa\n", "a", "é", "\xef\xbb\xbf\xc3\xa9\n"],
  ["caf\xe9 a1\n", "a1", "a2", "caf\xe9 a2\n"],
])("editing %j keeps what was not replaced", async (bytes, old_string, new_string, expected) => {
  expect(await after(bytes, "edit", { old_string, new_string })).toBe(expected);
});

test("an edit is unambiguous or refused, and write keeps BOM and line ends", async () => {
  await expect(after("aaa", "edit", { old_string: "aa", new_string: "b" })).rejects.toThrow("more than once");
  await expect(after("a", "edit", { old_string: "z", new_string: "b" })).rejects.toThrow("is not in f");
  await expect(after("a", "edit", { old_string: "", new_string: "b" })).rejects.toThrow("is empty");
  await expect(after("a\xe9", "edit", { old_string: "a", new_string: "é" })).rejects.toThrow("not UTF-8");
  await expect(after("a\xe9", "write", { content: "a" })).rejects.toThrow("not UTF-8");
  expect(await after("a\r\na\n", "edit", { old_string: "a", new_string: "b\nc", replace_all: true })).toBe(
    "b\r\nc\r\nb\nc\n",
  );
  expect(await after("\xef\xbb\xbfa\r\n", "write", { content: "b\nc\n" })).toBe("\xef\xbb\xbfb\r\nc\r\n");
});

test("an edit keeps the mode, goes through an inner symlink, and leaves a hard link's other name alone", async () => {
  const outside = scratch({ f: "1" });
  const root = scratch();
  linkSync(join(outside, "f"), join(root, "f"));
  chmodSync(join(root, "f"), 0o750);
  symlinkSync("f", join(root, "link"));
  const { call } = workspace(root);
  await call("read", { path: "link" });
  await call("write", { path: "link", content: "2" });
  expect(tree(root)).toEqual({ f: "executable:2", link: "symlink:f" });
  expect(statSync(join(root, "f")).mode & 0o777).toBe(0o750);
  expect(readFileSync(join(outside, "f"), "utf8")).toBe("1");
});

test("nothing is written outside the workspace or into its git folder", async () => {
  const [root, outside] = [project(), scratch()];
  const links = { out: outside, dangling: join(outside, "new"), hooks: ".git/hooks", loop: "loop" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  const { prepare } = workspace(root);
  const write = (path: string) => prepare("write", { path, content: "x" });
  for (const path of [`${root}-sibling/x`, join(outside, "x"), "../x", "out/x", "dangling"])
    await expect(write(path)).rejects.toThrow("outside the workspace");
  for (const path of [".git/x", ".GIT/x", "d/.git", "hooks/x", ".g\u200cit/x", "GIT~1/x"])
    await expect(write(path)).rejects.toThrow("inside .git");
  await expect(write("loop")).rejects.toThrow("loop of symlinks");

  const proposed = await write("later/x");
  symlinkSync(outside, join(root, "later"));
  await expect(proposed.run()).rejects.toThrow("outside the workspace");
  expect(tree(outside)).toEqual({});
  git(root, "init", "-q", "--separate-git-dir", join(root, "meta"));
  await expect(write("meta/hooks/x")).rejects.toThrow("inside .git");
});

test("with an alias, the original's path leads to the copy", async () => {
  const [original, copy] = [scratch({ a: "original" }), scratch({ a: "copy" })];
  const { call, shell } = workspace(copy, { sandbox: { alias: original, unconfined: true } });
  expect((await call("read", { path: join(original, "a") })).text).toBe("1\tcopy");
  await call("write", { path: join(original, "a"), content: "new" });
  await shell(`printf 1 > ${original}/b`);
  expect([tree(original), tree(copy)]).toEqual([{ a: "original" }, { a: "new", b: "1" }]);
});

test("grep and glob skip ignored files, and grep sensitive ones", async () => {
  const root = project({
    ".gitignore": "dist\n",
    "src/a.ts": "x\r\nNeedle(\r\n",
    "b.js": "needle\n",
    ".env": "needle\n",
  });
  writeFiles(root, { "dist/c.ts": "needle\n" });
  symlinkSync(".env", join(root, "link"));
  const { call } = workspace(root);
  const text = async (tool: string, input: object) => (await call(tool, input)).text;
  expect(await text("grep", { pattern: "needle", ignore_case: true, glob: "**/*" })).toBe(
    "b.js:1:needle\nsrc/a.ts:2:Needle(",
  );
  expect(await text("grep", { pattern: "e(", literal: true, context: 1, path: "src/a.ts" })).toBe(
    "src/a.ts-1-x\nsrc/a.ts:2:Needle(",
  );
  expect(await text("grep", { pattern: "^x$", glob: "*.{ts,md}" })).toBe("src/a.ts:1:x");
  expect(await text("grep", { pattern: "needle", glob: ".env" })).toBe("No matches.");
  expect(await text("grep", { pattern: "--files" })).toBe("No matches.");
  expect(await text("grep", { pattern: "needle", path: ".env" })).toBe(".env:1:needle");
  await expect(text("grep", { pattern: "(" })).rejects.toThrow("unclosed group");
  for (const pattern of ["*.ts", "**/*.ts", "./src/*", join(root, "src/*.ts"), join(root, "src/a.ts")])
    expect(await text("glob", { pattern })).toBe("src/a.ts");
  expect(await listFiles(root)).toEqual([".env", ".gitignore", "b.js", "src/a.ts"]);
  writeFiles(root, { many: "hit\n".repeat(600) });
  expect(await text("grep", { pattern: "hit" })).toMatch(/many:500:hit\n\[Only 500 results/);
  expect((await workspace(scratch()).call("grep", { pattern: "x" })).text).toBe("No matches.");
});

test("a mention attaches text or an image, and counts as reading", async () => {
  const { options, call } = workspace(scratch({ "d/a": "text", "p.png": PNG }));
  const { attachment, seen } = await attachFile(options, "d/a");
  expect(attachment).toEqual({ name: "d/a", mime: "text/plain", data: Buffer.from("text") });
  expect([seen]).toEqual((await call("read", { path: "d/a" })).seen);
  expect((await attachFile(options, "p.png")).attachment.mime).toBe("image/png");
  await expect(attachFile(options, "d")).rejects.toThrow("d is a folder");
  await expect(attachFile(options, "nope")).rejects.toThrow("nope does not exist");
});
