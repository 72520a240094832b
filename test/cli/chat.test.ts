import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test, vi } from "vitest";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck, git, project, scratch, writeFiles } from "../support/scratch.ts";

const echoing = () => mockModel(({ prompt }) => `re: ${prompt}`);
const texts = (request: any) => request.messages.map((message: any) => message.text);

test("a turn with tools reads as the conversation in stock git", async () => {
  const mock = await mockModel([
    {
      text: "Looking.",
      toolCalls: [
        { name: "read", arguments: { path: "README.md" } },
        { name: "glob", arguments: { pattern: "*" } },
      ],
    },
    { toolCalls: [{ name: "write", arguments: { path: "README.md", content: "goodbye\n" } }] },
    { toolCalls: [{ name: "shell", arguments: { command: "cat README.md" } }] },
    { text: "Done.", usage: { input: 120, output: 7, cached: 100 } },
  ]);
  const coppice = installation({ cwd: project(), env: { ...mock.env, GIT_AUTHOR_NAME: "person" } });
  expect(await coppice.ok("--yes", "say goodbye")).toBe("Looking.\nDone.\n");
  expect(readFileSync(join(coppice.cwd, "README.md"), "utf8")).toBe("goodbye\n");

  const path = (await coppice.ok("path")).trim();
  fsck(path);
  expect(git(path, "log", "--reverse", "--format=%an|%s").split("\n").slice(2)).toEqual([
    "person|user: say goodbye",
    "openai/mock|assistant: Looking.",
    expect.stringMatching(/^read\|tool: read: .*hello/),
    "glob|tool: glob: README.md",
    "openai/mock|assistant: write README.md",
    expect.stringMatching(/^coppice\|files: /),
    expect.stringMatching(/^write\|tool: write: /),
    "openai/mock|assistant: shell cat README.md",
    expect.stringMatching(/^shell\|tool: shell: goodbye/),
    "openai/mock|assistant: Done.",
  ]);
  expect(git(path, "show", "--format=", "HEAD~3")).toMatch(/-hello\n\+goodbye$/);
  expect(git(path, "log", "-1", "--format=%(trailers)")).toMatch(
    /^Kind: assistant\nModel: openai\/mock\nAgent: build\nTokens-In: 120\nTokens-Out: 7\nTokens-Cached: 100\nDuration-Ms: \d+\nStop: done\n/,
  );
  const prompt = git(path, "log", "--grep=^Kind: user", "--format=%(trailers)");
  expect(prompt).toContain(`Workspace-Commit: ${git(coppice.cwd, "rev-parse", "HEAD")}\nWorkspace-Branch: main`);
  expect(git(path, "log", "-p")).not.toContain(coppice.cwd);
});

test("-c goes on with a byte-stable prefix, also after git gc and without the cache", async () => {
  const mock = await echoing();
  const coppice = installation({ env: mock.env });
  await coppice.ok("one thing");
  await coppice.ok("-c", "another thing");
  await coppice.ok("git", "--", "gc", "--aggressive", "--prune=now", "-q");
  rmSync(join(coppice.home, "cache"), { recursive: true, force: true });
  await coppice.ok("-c", "- a third");
  const [, second, third] = mock.requests.map(({ body }) => body);
  expect(JSON.stringify(third.messages).startsWith(JSON.stringify(second.messages).slice(0, -1))).toBe(true);
  expect(third.tools).toEqual(second.tools);
  expect(texts(mock.requests[2])).toEqual([
    "one thing",
    "re: one thing",
    "another thing",
    "re: another thing",
    "- a third",
  ]);
  expect(await coppice.json("sessions")).toMatchObject([
    { name: "one thing", branch: "main", messages: 6, workspace: coppice.cwd },
  ]);
});

test("the system prompt is recorded when it changes, and only then", async () => {
  const mock = await echoing();
  const coppice = installation({ env: mock.env });
  await coppice.ok("first prompt");
  await coppice.ok("-c", "second prompt");
  writeFiles(coppice.cwd, { "AGENTS.md": "Answer in rhyme." });
  await coppice.ok("-c", "third prompt");
  expect(mock.requests[2]?.system).toContain("Answer in rhyme.");
  const kinds = (await coppice.json("show")).map(({ kind }: any) => kind);
  expect(kinds.join(" ")).toBe("session event user assistant user assistant event user assistant");
});

test("piped text joins the prompt and cannot attach files, while a typed @file does", async () => {
  const mock = await echoing();
  const coppice = installation({ cwd: scratch({ "a.txt": "alpha", "b.txt": "beta" }), env: mock.env });
  await coppice.run(["explain @a.txt."], { stdin: "\ufeffsee @b.txt" });
  expect(mock.requests[0]?.prompt).toMatch(/^explain @a.txt.\n\nsee @b.txt\n\n<file path="a.txt">\n.*alpha/s);
  expect(mock.requests[0]?.prompt).not.toContain("beta");
  const tooLong = await coppice.run(["sum up"], { stdin: Buffer.alloc(2 ** 25 + 1, "x") });
  expect(tooLong).toMatchObject({ code: 1, stderr: expect.stringContaining("32 MiB") });
});

test("--json prints one event a line, and escape codes never reach stdout", async () => {
  const mock = await mockModel(() => "red \x1b[31m\x9b");
  const coppice = installation({ env: mock.env });
  const lines = (await coppice.ok("--json", "a prompt")).trim().split("\n");
  const events = lines.map((line) => JSON.parse(line));
  expect(events.at(-1)).toMatchObject({ type: "turn-end", status: "completed", text: "red \x1b[31m\x9b" });
  const shown = [
    ...lines,
    await coppice.ok("-c", "once more"),
    await coppice.ok("show"),
    await coppice.ok("show", "--json"),
  ];
  expect(shown.join()).not.toMatch(/[\x1b\x9b]/);
});

test("--no-save writes nothing, also when it goes on from a saved session", async () => {
  const mock = await echoing();
  const coppice = installation({ cwd: project(), env: mock.env });
  await coppice.ok("--no-save", "forget this");
  expect(existsSync(coppice.home)).toBe(false);
  await coppice.ok("keep this");
  await coppice.ok("--no-save", "-c", "and forget this");
  expect(texts(mock.requests[2])).toEqual(["keep this", "re: keep this", "and forget this"]);
  expect(await coppice.ok("show", "--all")).not.toContain("forget");
});

test("sessions belong to their workspace, through a symlink and after a move", async () => {
  const mock = await echoing();
  const [first, elsewhere] = [project(), scratch()];
  const coppice = installation({ cwd: first, env: mock.env });
  await coppice.ok("first prompt");
  symlinkSync(first, join(elsewhere, "link"));
  expect((await coppice.run(["-c", "by link"], { cwd: join(elsewhere, "link") })).stderr).toBe("");

  const moved = join(elsewhere, "moved");
  renameSync(first, moved);
  expect((await coppice.run(["-c", "other project"], { cwd: project() })).stderr).toMatch(/no session to continue/);
  expect((await coppice.run(["-c", "after move"], { cwd: moved })).stderr).toContain(`moved from ${first}`);
  expect(mock.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 1, 5]);
});

test("a project without commits is found after a rename", async () => {
  const parent = scratch();
  mkdirSync(join(parent, "a"));
  git(join(parent, "a"), "init", "-q");
  const coppice = installation({ cwd: join(parent, "a"), env: { COPPICE_MODEL: "offline/echo" } });
  await coppice.ok("first prompt");
  renameSync(join(parent, "a"), join(parent, "b"));
  expect((await coppice.run(["-c", "again"], { cwd: join(parent, "b") })).stderr).toContain("moved from");
});

test("a bad key gets one line, and the prompt is kept", async () => {
  const mock = await mockModel([], { key: "right" });
  const coppice = installation({ env: { ...mock.env, OPENAI_API_KEY: "wrong" } });
  const { code, stdout, stderr } = await coppice.run(["my careful prompt"]);
  expect([code, stdout, stderr.trim().split("\n").length]).toEqual([1, "", 1]);
  expect(await coppice.json("show")).toContainEqual(
    expect.objectContaining({ kind: "user", text: "my careful prompt" }),
  );
});

test("an interrupt keeps what came, and exits with 130", async () => {
  const mock = await mockModel([{ text: "half an answer", hang: true }, "the rest"]);
  const coppice = installation({ env: mock.env });
  const running = coppice.start(["a long question"]);
  await vi.waitUntil(() => running.output.stdout.includes("answer"), 30_000);
  running.child.kill("SIGINT");
  expect((await running.done).code).toBe(130);
  await coppice.ok("-c", "go on");
  expect(texts(mock.requests[1])).toEqual(["a long question", "half an answer", "go on"]);
});

test("with nothing configured the error names the ways, and no session is left", async () => {
  const coppice = installation();
  for (const args of [["a prompt"], []]) {
    expect(await coppice.run(args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/COPPICE_MODEL.*offline\/echo/),
    });
  }
  expect(existsSync(coppice.home) ? readdirSync(coppice.home) : []).not.toContain("sessions");
});

test("slips and wrong usage exit with 2 and reach no model; sentences do", async () => {
  const mock = await echoing();
  const coppice = installation({ env: mock.env });
  for (const [args, advice] of [
    [["sesions", "--all"], "coppice sessions"],
    [["shwo"], "coppice show"],
    [["show", "me", "more"], "Usage: show"],
    [["--modle", "x", "hi"], "--modle"],
  ] as const) {
    expect(await coppice.run([...args])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(advice),
    });
  }
  for (const args of [["hello"], ["how", "are", "you"], ["ask", "show"], ["--", "show"]]) await coppice.ok(...args);
  expect(mock.requests.map(({ prompt }) => prompt)).toEqual(["hello", "how are you", "show", "show"]);
});

test.each(["chat", "responses"])("a turn with tools against aimock's %s API reads as the conversation", async (api) => {
  const aimock = new LLMock({ port: 0, host: "127.0.0.1" });
  aimock.on({ hasToolResult: true }, { content: "It says hello." });
  aimock.onMessage("look", { toolCalls: [{ name: "read", arguments: '{"path":"README.md"}' }] });
  const providers = { mock: { baseUrl: `${await aimock.start()}/v1`, api } };
  onTestFinished(() => aimock.stop());
  const coppice = installation({ cwd: project() });
  writeFiles(coppice.home, { "config.json": JSON.stringify({ model: "mock/gpt-5", providers }) });
  expect(await coppice.ok("have a look")).toBe("It says hello.\n");
  const path = (await coppice.ok("path")).trim();
  fsck(path);
  expect(git(path, "log", "-4", "--reverse", "--format=%s").split("\n")).toEqual([
    "user: have a look",
    "assistant: read README.md",
    "tool: read: 1 hello",
    "assistant: It says hello.",
  ]);
});

test("a script is never told that output with a cut attempt in it is good", async () => {
  const seen = () => vi.waitUntil(() => running.output.stdout.includes("half"), 30_000);
  const mock = await mockModel([() => ({ text: "half", until: seen(), cut: true }), "the whole answer"]);
  const running = installation({ env: mock.env }).start(["a question"]);
  expect(await running.done).toMatchObject({ code: 1, stdout: "half\nthe whole answer\n" });
});
