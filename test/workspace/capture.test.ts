import { chmodSync, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { writeFileStates } from "../../src/workspace/index.ts";
import { cleanEnv, git, project, scratch, writeFiles } from "../support/scratch.ts";
import { changed, tree, workspace } from "./harness.ts";

/** Commits everything with old time stamps, so that git trusts its index as it does in a real project. */
function commitAged(root: string) {
  for (const [path, content] of Object.entries(tree(root))) {
    if (!content.startsWith("symlink:")) utimesSync(join(root, path), 1e9, 1e9);
  }
  git(root, "add", "-A");
  git(root, "commit", "-q", "--allow-empty", "-m", "More");
}

function differences(before: Record<string, string>, after: Record<string, string>) {
  const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  return Object.fromEntries(paths.map((path) => [path, [before[path] ?? null, after[path] ?? null]]));
}

async function expectExact(root: string, command: string) {
  const before = tree(root);
  const outcome = await workspace(root).shell(command);
  expect(outcome.exitCode, outcome.text).toBe(0);
  expect(outcome.notCaptured).toBeUndefined();
  expect(changed(outcome)).toEqual(differences(before, tree(root)));
  expect(outcome.changes).toBeDefined();
}

const FILES = { a: "a\n", b: "b\n", "d/x": "x\n", "d/e/y": "y\n", bin: Uint8Array.of(0, 255, 13, 10) };
const PLAIN_COMMANDS = [
  "echo A > a; rm b; echo n > new; chmod +x d/x; ln -s a link; printf '\\0\\1' >> bin",
  "echo again >> dirty; rm untracked",
  "rm a; mkdir a; echo in > a/in; rm -r d; echo file > d",
  "mv d moved; ln -s moved d",
  "mv a t; mv b a; mv t b",
  "echo 1 > $'odd\\n\"name é'; echo 2 > ./-rf; echo 3 > ':(x)*'",
  "git init -q inner; echo 1 > inner/f; git -C inner add f; git -C inner commit -qm f",
  "rm a; git init -q a; echo 1 > a/f; git -C a add f; git -C a commit -qm f",
];
const GIT_COMMANDS = [
  "echo c > a; echo n > new; git add -A; git commit -qm c",
  "git stash -q -u",
  "git checkout -q -f HEAD~1",
  "git rm -q --cached a; git mv b c; git gc -q",
  "echo s > a; git add a; echo t > a; echo n > new; git add -N new",
];

test.each([...PLAIN_COMMANDS, ...GIT_COMMANDS])("in a repository: %s", async (command) => {
  const root = project({ ...FILES, dirty: "clean\n" });
  writeFiles(root, { b: "B\n", later: "later\n" });
  commitAged(root);
  writeFiles(root, { dirty: "dirty\n", untracked: "untracked\n" });
  await expectExact(root, command);
});

test.each([...PLAIN_COMMANDS, "git init -q; echo A > a; git add -A"])("without git: %s", async (command) => {
  await expectExact(scratch({ ...FILES, dirty: "1", untracked: "2" }), command);
});

test("a workspace below the top level sees only its own files", async () => {
  const root = project({ "top.txt": "top\n", "p[1]/a": "a\n", "p[1]/d/b": "b\n" });
  await expectExact(join(root, "p[1]"), "echo 1 > ../top.txt; echo 2 > ../new; echo 3 > a; rm d/b; echo 4 > c");
  writeFiles(root, { "fresh/a": "a\n" });
  await expectExact(join(root, "fresh"), "echo 1 > a; echo 2 > b");
});

test("submodules, nested repositories and linked worktrees", async () => {
  const root = project();
  git(root, "-c", "protocol.file.allow=always", "submodule", "-q", "add", project(FILES), "module");
  git(root, "clone", "-q", project(FILES), "nested");
  await expectExact(root, "for r in module nested; do echo A > $r/a; echo n > $r/n; git -C $r commit -qam A; done");
  await expectExact(root, "mv nested moved; rm -rf module");
  await expectExact(root, "rm -rf moved/.git; echo B > moved/b");
  const linked = join(scratch(), "linked");
  git(root, "worktree", "add", "-q", linked);
  await expectExact(linked, "echo more >> README.md");
});

test.each(["true", "input"])("line ends come back as they were on disk with autocrlf=%s", async (value) => {
  const root = project();
  git(root, "config", "core.autocrlf", value);
  writeFiles(root, { lf: "1\n2\n", crlf: "1\r\n2\r\n", mixed: "1\r\n2\n", moved: "1\r\n2\n", flip: "1\n" });
  commitAged(root);
  await expectExact(root, "echo 3 | tee -a lf crlf mixed; printf '1\\n2\\r\\n' > moved; printf '1\\r\\n' > flip");
});

test("filtered files are captured as on disk, and no program of the repository's is run", async () => {
  const root = project({ ".gitattributes": "*.up filter=up\n" });
  const marker = join(scratch(), "ran");
  git(root, "config", "filter.up.clean", `touch ${marker}; tr a-z A-Z`);
  writeFiles(root, { "a.up": "MiXed\n", "b.up": "same\n" });
  commitAged(root);
  git(root, "config", "core.fsmonitor", `touch ${marker}`);
  rmSync(marker);
  await expectExact(root, "echo other > a.up; echo SAme > b.up");
  expect(existsSync(marker)).toBe(false);
});

test("in a large repository with CRLF files, each is rebuilt from its blob", async () => {
  const root = project({ ".gitattributes": "* text=auto\n" });
  writeFiles(root, Object.fromEntries(Array.from({ length: 2001 }, (_, n) => [`f${n}`, "1\r\n2\r\n"])));
  writeFiles(root, { "z-crlf": "1\r\n2\r\n", "z-mixed": "1\r\n2\n" });
  commitAged(root);
  const outcome = await workspace(root).shell("rm z-*");
  expect(changed(outcome)).toEqual({ "z-crlf": ["1\r\n2\r\n", null] });
  expect(outcome.notCaptured).toEqual(["z-mixed: git holds its earlier content only in converted form"]);
});

test("files that git was told not to check are captured", async () => {
  const root = project(FILES);
  git(root, "update-index", "--assume-unchanged", "a");
  git(root, "update-index", "--skip-worktree", "b");
  git(root, "config", "core.fileMode", "false");
  writeFiles(root, { a: "local\n" });
  chmodSync(join(root, "bin"), 0o755);
  await expectExact(root, "echo 1 | tee a b bin; chmod +x d/x");
});

test("a merge conflict and its resolution are captured", async () => {
  const root = project(FILES);
  await expectExact(
    root,
    "git checkout -qb x; echo x > a; git commit -qam x; git checkout -q main; echo y > a; git commit -qam y; ! git merge x",
  );
  await expectExact(root, "git merge --abort");
});

test("ignored, large and sensitive files are named and not stored", async () => {
  const root = project({ ".gitignore": "*.log\ndist/\n", "id.pem": "1", grows: "1" });
  writeFiles(root, { "dist/deep/a.js": "1", "quiet.log": "1", ".env.local": "quiet", "kept.log": "1" });
  git(root, "add", "-f", "kept.log");
  const { shell, call } = workspace(root);
  const outcome = await shell(
    "printf 22 | tee new.log kept.log dist/deep/a.js .env id.pem; head -c 10485761 /dev/zero > grows",
  );
  expect(changed(outcome)).toEqual({ "kept.log": ["1", "22"] });
  expect(outcome.notCaptured!.sort()).toEqual([
    ".env: sensitive",
    "dist/: ignored",
    "grows: over 10 MiB",
    "id.pem: sensitive",
    "new.log: ignored",
  ]);
  expect(await shell("true")).toEqual({ text: "[no output]", exitCode: 0 });
  expect(changed(await shell("echo '*.log' > .gitignore"))).toEqual({ ".gitignore": ["*.log\ndist/\n", "*.log\n"] });

  const written = await call("write", { path: "logs/x.log", content: "1" });
  expect([written.changes, written.notCaptured]).toEqual([undefined, ["logs/x.log: ignored"]]);
  expect((await call("write", { path: ".env.test", content: "1" })).notCaptured).toEqual([".env.test: sensitive"]);
  await call("read", { path: "kept.log" });
  expect(changed(await call("write", { path: "kept.log", content: "3" }))).toEqual({ "kept.log": ["22", "3"] });
});

test("an interrupted command's changes are captured", async () => {
  const { shell, chunks, controller } = workspace(project(FILES));
  const running = shell("echo A > a; echo ready; sleep 600");
  await vi.waitFor(() => expect(chunks).toEqual(["ready\n"]), { timeout: 30_000 });
  controller.abort();
  expect(changed(await running)).toEqual({ a: ["a\n", "A\n"] });
});

test("a capture that fails says so and invents nothing", async () => {
  const removed = await workspace(project(FILES)).shell("rm -rf .git; echo A > a");
  expect([removed.changes, removed.notCaptured]).toEqual([
    undefined,
    [".: its repository was removed, moved or ignored"],
  ]);
  const pruned = await workspace(project(FILES)).shell("rm -rf .git; git init -q; echo A > a");
  expect([pruned.changes, pruned.notCaptured]).toEqual([
    undefined,
    [expect.stringMatching(/^(a: git no longer has|\.: capture failed)/)],
  ]);
  const rehomed = await workspace(join(project(FILES), "d")).shell("git init -q");
  expect([rehomed.changes, rehomed.notCaptured]).toEqual([undefined, [expect.stringContaining("another repository")]]);
  const noGit = await workspace(project(FILES), { env: { PATH: scratch() } }).shell("echo A > a; echo ran");
  expect(noGit).toEqual({
    text: "ran\n",
    exitCode: 0,
    notCaptured: [expect.stringContaining("capture failed (The git program")],
  });
});

test("nothing in a home folder is copied ahead", async () => {
  const home = scratch({ "notes.txt": "private", ".cache/a": "1" });
  const outcome = await workspace(home, { env: { ...cleanEnv, HOME: home } }).shell(
    "echo 1 | tee notes.txt new .cache/b",
  );
  expect(changed(outcome)).toEqual({ new: [null, "1\n"] });
  expect(outcome.notCaptured).toEqual([expect.stringMatching(/^notes.txt: .*home folder/)]);
});

test("past the bound of a folder without git, the rest is still captured", async () => {
  const root = scratch({ a: "a\n" });
  await workspace(root).shell("mkdir many; cd many; seq 20001 | xargs touch");
  const outcome = await workspace(root).shell("echo A | tee a many/1");
  expect(changed(outcome)).toEqual({ a: ["a\n", "A\n"] });
  expect(outcome.notCaptured).toEqual([expect.stringContaining("only the 20000 topmost")]);
});

test("the user's .git is not written, also inside a hook of another repository", async () => {
  const [root, other] = [project(FILES), project()];
  utimesSync(join(root, "b"), 1e9, 1e9);
  const state = () =>
    [root, other].map((folder) => [tree(join(folder, ".git")), statSync(join(folder, ".git")).mtimeMs]);
  const before = state();
  const env = { ...cleanEnv, GIT_DIR: join(other, ".git"), GIT_INDEX_FILE: join(other, ".git/index") };
  const { shell, call } = workspace(root, { env });
  expect(changed(await shell("echo A > a"))).toEqual({ a: ["a\n", "A\n"] });
  expect(changed(await call("write", { path: "n", content: "n" }))).toEqual({ n: [null, "n"] });
  expect(state()).toEqual(before);
});

test("undoing the captured changes of random steps gives back each earlier workspace", async () => {
  const path = fc.constantFrom("a", "b", "bin", "d", "d/x", "d/e", "d/e/y", "a/x", "n", "n/m");
  const text = fc.constantFrom("", "a\n", "b\n", "1\r\n2\r\n", "1\r\n2\n", "é");
  const command = fc.oneof(
    fc.tuple(path, text).map(([p, t]) => `mkdir -p $(dirname ${p}); printf '${t}' > ${p}`),
    fc
      .tuple(fc.constantFrom("rm -rf", "chmod u+x", "printf '\\0\\377' >>", "touch", "git add -N"), path)
      .map((words) => words.join(" ")),
    fc.tuple(fc.constantFrom("mv", "cp -R", "ln -sfn", "ln -f"), path, path).map((words) => words.join(" ")),
    fc.constantFrom(
      "git add -A",
      "git add -A; git commit -m c",
      "git stash -u",
      "git stash pop",
      "git reset --hard HEAD~",
      "git clean -fd",
    ),
  );
  const step = fc.oneof(
    { weight: 2, arbitrary: fc.array(command, { minLength: 1, maxLength: 3 }) },
    fc.record({ path, content: text, edit: fc.boolean() }),
  );
  const kind = fc.constantFrom("plain", "false", "true", "input");
  const property = fc.asyncProperty(kind, fc.array(step, { minLength: 4, maxLength: 8 }), async (autocrlf, steps) => {
    const root = autocrlf === "plain" ? scratch(FILES) : project(FILES);
    if (autocrlf !== "plain") git(root, "config", "core.autocrlf", autocrlf);
    const { shell, call } = workspace(root, { env: { ...cleanEnv, GIT_CEILING_DIRECTORIES: join(root, "..") } });
    const change = async ({ path, content, edit }: any) => {
      await call("read", { path }).catch(() => {});
      return edit
        ? call("edit", { path, old_string: "\n", new_string: `\n${content}`, replace_all: true })
        : call("write", { path, content });
    };
    const history = [];
    for (const next of steps) {
      const before = tree(root);
      const outcome = await (Array.isArray(next)
        ? shell(next.join("; "))
        : change(next).catch(() => ({ changes: [] })));
      expect(changed(outcome)).toEqual(differences(before, tree(root)));
      history.unshift({ before, changes: outcome.changes ?? [] });
    }
    for (const { before, changes } of history) {
      writeFileStates(
        root,
        changes.map(({ path, before }) => ({ path, content: before })),
      );
      expect(tree(root)).toEqual(before);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 25 });
});
