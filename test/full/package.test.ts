import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck, git, scratch, writeFiles } from "../support/scratch.ts";

/** npm keeps the user's registry settings, but nothing of the `npm run` that started the tests. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|INIT_CWD|NODE_ENV)/.test(name)),
  ),
  PATH: process.env.PATH?.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
};

async function run(cwd: string, command: string, args: string[], extra = {}) {
  const running = promisify(execFile)(command, args, { cwd, env: { ...env, ...extra } });
  running.child.stdin?.end();
  return (await running).stdout;
}

/** The working tree as a repository of its own, without dependencies or a bundle. */
function freshClone() {
  const clone = scratch();
  const files = git(".", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((path) => path && existsSync(path))) cpSync(file, join(clone, file));
  git(clone, "init", "-q");
  git(clone, "add", "-A");
  git(clone, "commit", "-qm", "Snapshot");
  return clone;
}

async function expectToChat(program: string) {
  const mock = await mockModel([
    { toolCalls: [{ name: "grep", arguments: { pattern: "needle" } }] },
    "Found it.",
    "Again.",
  ]);
  const cwd = scratch({ "hay.txt": "a needle\n" });
  const extra = { ...mock.env, COPPICE_HOME: scratch() };
  expect(await run(cwd, program, ["find the needle"], extra)).toBe("Found it.\n");
  expect(await run(cwd, program, ["-c", "once more"], extra)).toBe("Again.\n");
  expect(mock.requests[2]?.messages[2]?.text).toContain("hay.txt");
  fsck((await run(cwd, program, ["path"], extra)).trim());
}

test("npm start works in a fresh clone", async () => {
  const args = ["start", "--silent", "--", "-m", "offline/echo", "hello there"];
  expect(await run(freshClone(), "npm", args, { COPPICE_HOME: scratch() })).toContain("hello there");
});

test("the tarball of a fresh clone installs a working program and a typed library", async () => {
  const [clone, prefix, user] = [freshClone(), scratch(), scratch({ "package.json": '{"type": "module"}' })];
  await run(clone, "npm", ["pack"]);
  const tarball = join(clone, readdirSync(clone).find((name) => name.endsWith(".tgz"))!);
  await run(prefix, "npm", ["install", "-g", "--prefix", prefix, tarball]);
  await expectToChat(join(prefix, "bin/coppice"));

  await run(user, "npm", ["install", tarball]);
  const example = /```js\n(.*?)```/s.exec(readFileSync("docs/library.md", "utf8"))![1]!;
  writeFiles(user, { "example.js": example, "example.ts": example });
  expect(await run(user, "node", ["example.js"])).toContain("user: What is a coppice?");
  const types = [
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--typeRoots",
    realpathSync("node_modules/@types"),
  ];
  await run(user, realpathSync("node_modules/.bin/tsc"), [...types, "example.ts"]);
});

test("a git URL installs a working program, and the form that npm would leave broken fails instead", async () => {
  const [url, prefix] = [`git+file://${freshClone()}`, scratch()];
  const broken = run(prefix, "npm", ["install", "-g", "--prefix", scratch(), url]);
  await expect(broken).rejects.toThrow(/--install-links/);
  await run(prefix, "npm", ["install", "-g", "--install-links", "--prefix", prefix, url]);
  await expectToChat(join(prefix, "bin/coppice"));
});
