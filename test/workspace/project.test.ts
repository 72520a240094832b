import { rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runGit } from "../../src/workspace/git.ts";
import { gitPosition, projectIdentity, readInstructions, workspaceDiff } from "../../src/workspace/index.ts";
import { takeSnapshot } from "../../src/workspace/snapshot.ts";
import { cleanEnv, git, project, scratch, writeFiles } from "../support/scratch.ts";
import { tree } from "./harness.ts";

test("instructions are gathered from the top level down, under relative names", () => {
  const top = project({ "AGENTS.md": "\ufeffTop\r\nrule\r\n", "a/b/AGENTS.md": "Inner\n", ".env": "KEY=1" });
  const expected =
    "# Project instructions from ../../AGENTS.md\n\nTop\nrule\n\n# Project instructions from AGENTS.md\n\nInner";
  for (const target of ["../.env", "../.git/HEAD", join(scratch({ x: "outside" }), "x"), "missing", "AGENTS.md"]) {
    symlinkSync(target, join(top, "a/AGENTS.md"));
    expect(readInstructions(join(top, "a/b"))).toBe(expected);
    rmSync(join(top, "a/AGENTS.md"));
  }
  const plain = scratch({ "AGENTS.md": "Above", "w/RULES.md": "Linked" });
  symlinkSync("RULES.md", join(plain, "w/AGENTS.md"));
  expect(readInstructions(join(plain, "w"))).toBe("# Project instructions from AGENTS.md\n\nLinked");
});

test("the position is found on a branch, packed, detached, unborn and without git", async () => {
  const root = project({ "sub/a": "1" });
  const commit = git(root, "rev-parse", "HEAD");
  expect(await gitPosition(join(root, "sub"), { PATH: scratch() })).toEqual({ commit, branch: "main" });
  git(root, "pack-refs", "--all");
  expect(await gitPosition(root, { ...cleanEnv, GIT_DIR: join(project(), ".git") })).toEqual({
    commit,
    branch: "main",
  });
  git(root, "worktree", "add", "-q", "-b", "side/x", "linked");
  expect(await gitPosition(join(root, "linked"), cleanEnv)).toEqual({ commit, branch: "side/x" });
  git(root, "checkout", "-q", "--detach");
  expect(await gitPosition(root, cleanEnv)).toEqual({ commit });
  git(root, "checkout", "-q", "--orphan", "new");
  expect(await gitPosition(root, cleanEnv)).toEqual({ branch: "new" });
  expect(await gitPosition(scratch(), cleanEnv)).toEqual({});
});

test("a project's identity is its root commit and subfolder, in every full clone", async () => {
  const root = project({ "sub/a": "1" });
  const first = git(root, "rev-parse", "HEAD");
  git(root, "commit", "-q", "--allow-empty", "-m", "Second");
  const clones = scratch();
  git(clones, "clone", "-q", root, "full");
  git(clones, "clone", "-q", "--depth=1", `file://${root}`, "shallow");
  const folders = [root, join(clones, "full/sub"), join(clones, "shallow"), clones];
  expect(await Promise.all(folders.map((folder) => projectIdentity(folder, cleanEnv)))).toEqual([
    first,
    `${first}:sub`,
    undefined,
    undefined,
  ]);
});

test("uncommitted changes and their diff cover staged, unstaged and untracked files of the workspace", async () => {
  const top = project({
    ".gitignore": "*.log\n",
    "w/staged": "1\n",
    "w/edited": "1\n",
    "w/deleted": "1\n",
    "w/touched": "1\n",
  });
  const root = join(top, "w");
  writeFiles(root, {
    staged: "2\n",
    edited: "3\n",
    "d/new": "4\n",
    "x.log": "5\n",
    ".env": "KEY=6\n",
    "../other": "7\n",
  });
  git(root, "add", "staged");
  rmSync(join(root, "deleted"));
  utimesSync(join(root, "touched"), 1e9, 1e9);
  const before = tree(join(top, ".git"));
  const states = (await takeSnapshot(root, cleanEnv))!.files;
  expect([...states].map(([path, content]) => `${path}=${content?.data}`).sort()).toEqual([
    "d/new=4\n",
    "deleted=undefined",
    "edited=3\n",
    "staged=2\n",
  ]);
  expect((await workspaceDiff(root, cleanEnv)).match(/^(diff|Untracked|\+\w).*/gm)).toEqual([
    "diff --git a/deleted b/deleted",
    "diff --git a/edited b/edited",
    "+3",
    "diff --git a/staged b/staged",
    "+2",
    "Untracked file .env is not shown: sensitive",
    "diff --git a/d/new b/d/new",
    "+4",
  ]);
  expect(tree(join(top, ".git"))).toEqual(before);
});

test("a folder without git or without commits", async () => {
  const root = scratch({ a: "1\n" });
  expect(await takeSnapshot(root, cleanEnv)).toBeUndefined();
  await expect(workspaceDiff(root, cleanEnv)).rejects.toThrow("not a git repository");
  git(root, "init", "-q");
  git(root, "add", "a");
  expect(await workspaceDiff(root, cleanEnv)).toContain("+++ b/a\n@@ -0,0 +1 @@\n+1\n");
});

test.each(["my filter.v2", "*", "$(touch ran)"])("the filter %j is not run for a snapshot or a diff", async (name) => {
  const root = project({ a: "1\n" });
  // Attributes cannot name a filter with a space in it, so a plain one stands beside it.
  writeFiles(root, { a: "2\n", ".git/info/attributes": "a filter=plain\n" });
  for (const filter of [name, "plain"]) git(root, "config", `filter.${filter}.clean`, "touch ran; echo 1");
  expect([...(await takeSnapshot(root, cleanEnv))!.files.keys()]).toEqual(["a"]);
  expect(await workspaceDiff(root, cleanEnv)).toContain("-1\n+2\n");
  expect(Object.keys(tree(root))).toEqual(["a"]);
});

test("a filter that cannot be turned off, a missing git and one that hangs are each named", async () => {
  const root = project();
  await expect(takeSnapshot(root, { PATH: scratch() })).rejects.toThrow("could not be started");
  const hanging = runGit([], { cwd: root, env: cleanEnv, script: "exec sleep 600", timeoutMs: 1 });
  await expect(hanging).rejects.toThrow("did not answer in time");
  git(root, "config", "filter.a=b.clean", "cat");
  await expect(takeSnapshot(root, cleanEnv)).rejects.toThrow("cannot be turned off");
});
