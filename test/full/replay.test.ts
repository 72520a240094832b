import { spawnSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contents, obey } from "../files/agent.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { git, project, scratch, writeFiles } from "../support/scratch.ts";

/** What the original ran as nothing, and the replay's model runs for real. */
const inReplay = (command: string) => `[ $MODEL = mock ] || { ${command}; }`;

test.each(["main", "linked"])(
  "a replay from a %s worktree leaves files, refs, stash and worktrees identical",
  async (kind) => {
    const main = project({ a: "a\n" });
    const linked = join(scratch(), "linked");
    git(main, "worktree", "add", "-q", linked);
    const cwd = kind === "main" ? main : linked;
    writeFiles(cwd, { a: "stashed\n" });
    git(cwd, "stash", "-q");
    const outside = scratch();
    const { ok, json, store } = installation({ cwd, env: (await mockModel(obey)).env });
    const steps = [
      `echo absolute >> ${cwd}/a && cat a`,
      `cd ${cwd} && git checkout -qb topic && git commit -qam Replayed && git log --format=%an && git tag v1`,
      "echo s >> a && git stash -q && git worktree add -q inner && git gc -q --prune=now && git fsck --no-dangling && echo done",
      `echo x > ${outside}/file; git -C ${kind === "main" ? linked : main} branch elsewhere`,
    ];
    for (const step of steps) await ok("--yes", "-c", inReplay(step));
    await ok("--yes", "-c", JSON.stringify({ name: "write", arguments: { path: `${cwd}/written`, content: "w" } }));
    const state = () => [main, linked, outside].map((folder) => contents(folder, { withGit: true }));
    const before = state();

    const { history, head } = store.open((await json("replay", "-m", "other", "--yes")).id);
    expect(state()).toEqual(before);
    const results = history.conversation(head).flatMap(({ message }) => (message.kind === "tool" ? message : []));
    expect(results.slice(0, 3).map(({ text }) => text)).toEqual(["a\nabsolute\n", "test\ntest\n", "done\n"]);
    expect(results.slice(3).map(({ failure }) => failure)).toEqual(["error", undefined]);
    expect(history.file(head, "written")?.data.toString()).toBe("w");
  },
);

test("without --yes and with nobody to ask, a replay's commands are denied as a chat's are", async () => {
  const { ok, json } = installation({ cwd: project(), env: (await mockModel(obey)).env });
  await ok("--yes", "echo x > a");
  expect(await ok("show", "-s", (await json("replay")).id)).toContain("Permission denied");
});

/** Runs the prompts, then gives what each tool said in a replay, which must leave `top` as it was. */
async function replayed(top: string, cwd: string, prompts: string[], env = {}) {
  const { ok, run, store } = installation({ cwd, env: (await mockModel(obey)).env });
  for (const prompt of prompts) await ok("--yes", "-c", prompt);
  const before = contents(top, { withGit: true });
  const { stdout, stderr } = await run(["replay", "-m", "other", "--yes", "--json"], { env });
  expect(contents(top, { withGit: true })).toEqual(before);
  const { history, head } = store.open(JSON.parse(stdout).id);
  return {
    stderr,
    said: history.conversation(head).flatMap(({ message }) => (message.kind === "tool" ? message.text : [])),
  };
}

const onLinux = test.runIf(process.platform === "linux");
const call = (name: string, input: object) => JSON.stringify({ name, arguments: input });

onLinux("the user's objects are read in place, and git works through the original's path below the top", async () => {
  const top = project({ "pkg/a": "a\n" });
  const cwd = join(top, "pkg");
  const { said } = await replayed(top, cwd, [
    inReplay("git count-objects; touch $(cat ../.git/objects/info/alternates)/x 2>&1 | grep -c Read-only"),
    inReplay(
      `cd ${cwd} && echo b > a && git commit -qam Second && git gc -q --prune=now && git show HEAD~:pkg/a HEAD:pkg/a`,
    ),
  ]);
  expect(said).toEqual(["0 objects, 0 kilobytes\n1\n", "a\nb\n"]);
});

onLinux("a repository of the whole home folder does not hide the programs there", async () => {
  const home = project({ "pkg/a": "a\n" });
  const { ok, json } = installation({ cwd: join(home, "pkg"), env: { ...(await mockModel(obey)).env, HOME: home } });
  writeFiles(home, { "bin/tool": "echo the tool ran\n" });
  await ok("--yes", inReplay("sh ~/bin/tool"));
  const { id } = await json("replay", "-m", "other", "--yes");
  expect(await ok("show", "-s", id)).toContain("the tool ran");
});

function withPackages(cwd: string) {
  writeFiles(cwd, { "node_modules/.store/dep/index.js": "dep\n", "lib/own.js": "own\n" });
  symlinkSync(".store/dep", join(cwd, "node_modules/dep"));
  symlinkSync("../lib", join(cwd, "node_modules/own"));
  return cwd;
}

onLinux.each([
  ["a git project", () => project({ ".gitignore": "node_modules/\n" })],
  ["a project that ignores them one by one", () => project({ ".gitignore": "node_modules/*\n" })],
  ["a plain folder", () => scratch()],
])("installed packages are there in %s, for commands and for reading, and stay as they are", async (_, make) => {
  const cwd = withPackages(make());
  const { said } = await replayed(cwd, cwd, [
    inReplay(`echo mine > lib/own.js; cat node_modules/{dep/index,own/own}.js ${cwd}/node_modules/dep/index.js`),
    call("read", { path: "node_modules/dep/index.js" }),
    call("edit", { path: "node_modules/dep/index.js", old_string: "absent", new_string: "x" }),
    inReplay(`{ echo x >> node_modules/dep/index.js; rm -rf ${cwd}/node_modules; } 2> /dev/null; :`),
  ]);
  expect(said.slice(0, 3)).toEqual(["dep\nmine\ndep\n", "1\tdep", expect.stringContaining("only lent")]);
});

const overlays = () => spawnSync("bwrap", ["--help"], { encoding: "utf8" }).stdout?.includes("--overlay");

test.runIf(overlays())("what a replay installs lasts from one command to the next", async () => {
  const cwd = withPackages(project({ ".gitignore": "node_modules/\n" }));
  const { said } = await replayed(cwd, cwd, [
    inReplay("echo more >> node_modules/dep/index.js; echo new > node_modules/new"),
    inReplay("cat node_modules/dep/index.js node_modules/new; git status --short"),
    call("read", { path: "node_modules/dep/index.js" }),
  ]);
  expect(said.slice(1)).toEqual(["dep\nmore\nnew\n?? lib/\n", "1\tdep\n2\tmore"]);
});

onLinux("a bubblewrap without overlays shows the packages read-only", async () => {
  const cwd = withPackages(project({ ".gitignore": "node_modules/\n" }));
  const older = `#!/bin/sh\ncase "$*" in *--overlay*) exit 1;; esac\nPATH='${process.env.PATH}' exec bwrap "$@"\n`;
  const programs = scratch({ bwrap: older });
  chmodSync(join(programs, "bwrap"), 0o755);
  const prompt = inReplay("cat node_modules/dep/index.js; touch node_modules/x 2>&1 | grep -c Read-only");
  const { said } = await replayed(cwd, cwd, [prompt], { PATH: `${programs}:${process.env.PATH}` });
  expect(said).toEqual(["dep\n1\n"]);
});
