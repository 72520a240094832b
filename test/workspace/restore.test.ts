import { chmodSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { FileMode } from "../../src/core/files.ts";
import { readFileState, unifiedDiff, writeFileStates } from "../../src/workspace/index.ts";
import { git, project, scratch } from "../support/scratch.ts";
import { tree } from "./harness.ts";

const content = (text: string, mode: FileMode = "file") => ({ mode, data: Buffer.from(text) });
const put = (path: string, text = "x", mode?: FileMode) => ({ path, content: content(text, mode) });
const gone = (path: string) => ({ path, content: null });

test("files, folders and symlinks take each other's places", () => {
  const outside = scratch({ x: "outside" });
  const root = scratch({ f: "1", "d/e/x": "2", "only/x": "3", private: "4", "kept/x": "5" });
  symlinkSync(outside, join(root, "link"));
  chmodSync(join(root, "private"), 0o600);
  writeFileStates(root, [
    put("f/x"),
    gone("f"),
    put("d", "f", "symlink"),
    gone("d/e/x"),
    gone("only/x"),
    gone("kept"),
    put("link/x"),
    gone("link"),
    put("private", "5", "executable"),
  ]);
  expect(tree(root)).toEqual({ "f/x": "x", d: "symlink:f", "link/x": "x", private: "executable:5", "kept/x": "5" });
  expect(readdirSync(root)).not.toContain("only");
  expect(statSync(join(root, "private")).mode & 0o777).toBe(0o700);
  expect(tree(outside)).toEqual({ x: "outside" });
  expect(["d", "d/x", "f", "f/x"].map((path) => readFileState(root, path))).toEqual([
    content("f", "symlink"),
    null,
    null,
    content("x"),
  ]);
});

test("one bad state stops a restore before anything is written", () => {
  const outside = scratch({ x: "outside" });
  const root = project({ a: "1", "d/mine": "2" });
  symlinkSync(outside, join(root, "link"));
  const before = tree(root);
  const paths = [
    "../x",
    join(outside, "x"),
    "",
    "d/../x",
    "d//x",
    "x\0",
    "x".repeat(256),
    ".git/config",
    "d/.Git/x",
    "link/x",
    "d",
    "d/mine/x",
  ];
  const cases = [
    ...paths.map((path) => [put(path)]),
    [put("l", outside, "symlink"), put("l/x")],
    [put("l", "", "symlink")],
    [gone(".git/HEAD")],
    [gone("a")],
  ];
  for (const states of cases) {
    expect(() => writeFileStates(root, [put("a"), ...states])).toThrow(
      expect.objectContaining({ name: "CoppiceError" }),
    );
    expect(tree(root)).toEqual(before);
  }
  writeFileStates(root, [gone("link/x")]);
  expect(tree(outside)).toEqual({ x: "outside" });
  expect(() => readFileState(root, "../x")).toThrow("not a plain relative path");
});

test("git applies the diff of any change", () => {
  const lines = fc.array(fc.constantFrom("a\n", "b\n", "é\r\n", "\n", "-- c", "\\ d\n"), {
    maxLength: 30,
    size: "max",
  });
  const file = fc
    .tuple(lines, fc.constantFrom<FileMode>("file", "executable"))
    .map(([parts, mode]) => content(parts.join(""), mode));
  const state = fc.oneof({ weight: 5, arbitrary: file }, fc.constantFrom(null, content("target", "symlink")));
  const numbered = (tag: string) =>
    content(`1\n2\n3\n4\n${Array.from({ length: 700 }, (_, line) => `${tag}${line}\n`).join("")}5\n6\n7\n8`);
  const property = fc.property(fc.constantFrom("f", "d/a b", 'q"\té'), state, state, (path, before, after) => {
    const [root, expected] = [scratch(), scratch()];
    writeFileStates(root, [{ path, content: before }]);
    writeFileStates(expected, [{ path, content: after }]);
    const patch = unifiedDiff({ path, before, after });
    if (patch) git(root, "apply", join(scratch({ patch }), "patch"));
    expect(tree(root)).toEqual(tree(expected));
  });
  fc.assert(property, { seed: 2, numRuns: 60, examples: [["f", numbered("old"), numbered("new")]] });
});

test("a binary change is named, not shown", () => {
  expect(unifiedDiff({ path: "b", before: content("\0"), after: content("\0\0", "executable") })).toBe(
    "diff --git a/b b/b\nold mode 100644\nnew mode 100755\nBinary files a/b and b/b differ\n",
  );
});
