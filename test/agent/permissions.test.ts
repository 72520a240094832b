import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openChat } from "../support/chat.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

const shell = (command: string) => ({ name: "shell", arguments: { command } });
const failures = (messages: any[]) =>
  messages.filter(({ kind }) => kind === "tool").map(({ failure }) => failure ?? "ran");

test("without anyone to ask, only reading and what a rule allows will run", async () => {
  const calls = [
    { name: "read", arguments: { path: "a.txt" } },
    { name: "read", arguments: { path: ".env" } },
    { name: "write", arguments: { path: "b.txt", content: "b" } },
    { name: "write", arguments: { path: "docs/c.txt", content: "c" } },
    shell("echo fine"),
    shell("echo fine; touch sneaked"),
    shell("echo $(touch sneaked)"),
  ];
  const mock = await mockModel([{ toolCalls: calls }, "ok"]);
  const config = { permissions: { allow: ["shell echo *", "edit docs/*"] } };
  const { say, messages, cwd } = openChat({ cwd: scratch({ "a.txt": "a", ".env": "TOKEN=1" }), env: mock.env, config });
  await say("go");
  expect(failures(messages())).toEqual(["ran", "denied", "denied", "ran", "ran", "denied", "denied"]);
  expect(existsSync(join(cwd, "sneaked"))).toBe(false);
});

test("a deny rule wins over --yes", async () => {
  const mock = await mockModel([{ toolCalls: [shell("true && touch x"), shell("true")] }, "ok"]);
  const { say, messages } = openChat({
    env: mock.env,
    yes: true,
    config: { permissions: { deny: ["shell touch *"] } },
  });
  await say("go");
  expect(failures(messages())).toEqual(["denied", "ran"]);
});

test("no passes on its reason, once asks again, and always lasts for this session only", async () => {
  const mock = await mockModel([
    { toolCalls: [shell("echo 1"), shell("echo 2"), shell("echo 3"), shell("echo 4")] },
    "ok",
    { toolCalls: [shell("echo 5")] },
    "ok",
  ]);
  const answers = [{ allow: false, reason: "Use printf." }, { allow: "once" }, { allow: "always" }, { allow: false }];
  const permit = vi.fn(async (_: any) => answers.shift() as any);
  const { say, command } = openChat({ env: mock.env, dialogs: { permit } });
  await say("go");
  await command("/new again");
  expect(permit.mock.calls.map(([request]) => request.target)).toEqual(["echo 1", "echo 2", "echo 3", "echo 5"]);
  expect(mock.requests[1]?.messages[2]?.text).toContain("Use printf.");
});

test("a file must have been read in the live context before it is changed", async () => {
  const read = { toolCalls: [{ name: "read", arguments: { path: "a.txt" } }] };
  const write = (content: string) => ({ toolCalls: [{ name: "write", arguments: { path: "a.txt", content } }] });
  const mock = await mockModel([write("1"), read, write("2"), "ok", "a summary", write("3"), "ok"]);
  const { say, command, messages, cwd } = openChat({ cwd: scratch({ "a.txt": "0" }), env: mock.env, yes: true });
  await say("go");
  await command("/compact");
  await say("again");
  expect(failures(messages())).toEqual(["error", "ran", "ran", "error"]);
  expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("2");
});

test("a deny rule keeps ordinary files from read and grep, also when it is added while the chat is open", async () => {
  const calls = [
    { name: "read", arguments: { path: "private/plan.txt" } },
    { name: "grep", arguments: { pattern: "plan" } },
  ];
  const mock = await mockModel(["hello", { toolCalls: calls }, "ok"]);
  const cwd = scratch({ "private/plan.txt": "hidden plan", "open.txt": "open plan" });
  const { say, messages, home } = openChat({ cwd, env: mock.env, yes: true });
  await say("hello");
  writeFiles(home, { "config.json": JSON.stringify({ permissions: { deny: ["read private/*"] } }) });
  await say("go");
  expect(failures(messages())).toEqual(["denied", "ran"]);
  expect(mock.requests[2]?.messages.at(-1)?.text).toBe("open.txt:1:open plan");
});
