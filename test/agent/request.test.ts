import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { awkwardText } from "../support/awkward-text.ts";
import { openChat } from "../support/chat.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch } from "../support/scratch.ts";

const id = fc.constantFrom("a", "b", "", "call|with|bars", "x".repeat(90));
const call = fc.record({
  id,
  name: fc.constantFrom("read", "web.run", ""),
  arguments: fc.constantFrom("{}", "", "[1]", "{oops"),
});
const message = fc.oneof(
  fc.record({ kind: fc.constantFrom("user", "merge", "files"), text: awkwardText }),
  fc.record({
    kind: fc.constant("assistant"),
    text: awkwardText,
    toolCalls: fc.array(call, { maxLength: 3 }),
    model: fc.constant("other/model"),
    reasoning: fc.constant({ text: "foreign thoughts", replay: { foreign: true } }),
  }),
  fc.record({ kind: fc.constant("tool"), text: awkwardText, callId: id, tool: fc.constant("read") }),
  fc.record({ kind: fc.constant("checkpoint"), text: awkwardText, reason: fc.constantFrom("reset", "compact") }),
);

test.each(["chat", "responses"])("any history gives a request that a strict %s server accepts", async (api) => {
  const mock = await mockModel(() => "fine");
  const { app, chat, say } = openChat({
    config: { providers: { strict: { baseUrl: mock.url, api } }, model: "strict/m" },
  });
  await fc.assert(
    fc.asyncProperty(fc.array(message, { maxLength: 12 }), async (messages) => {
      const session = app.store.create({ name: "random", workspace: app.workspace }, (batch, root) => {
        return new Map([["main", messages.reduce((parent, next) => batch.add([parent], next as any), root)]]);
      });
      await chat.open(session);
      expect((await say("go on")).status).toBe("completed");
    }),
    { seed: 3, numRuns: 60 },
  );
  expect(JSON.stringify(mock.requests.map(({ body }) => body))).not.toContain("foreign");
});

test("a bad call is answered with an error, and the turn goes on", async () => {
  const toolCalls = [
    { name: "nothing", arguments: {} },
    { name: "read", arguments: "{oops" },
    { name: "read", arguments: {} },
  ];
  const mock = await mockModel([{ toolCalls }, "sorry"]);
  await openChat({ env: mock.env }).say("go");
  expect(mock.requests[1]?.messages.slice(2).map(({ text }) => text)).toEqual([
    expect.stringContaining("There is no tool"),
    expect.stringContaining("not a JSON object"),
    expect.stringContaining("path"),
  ]);
});

test("stopping during a command gives every call a result", async () => {
  const toolCalls = ["echo started; sleep 60", "echo never"].map((command) => ({
    name: "shell",
    arguments: { command },
  }));
  const mock = await mockModel([{ toolCalls }]);
  const { chat, say, messages } = openChat({ env: mock.env, yes: true });
  chat.on((event) => event.type === "tool-output" && void chat.stop());
  expect((await say("go")).status).toBe("interrupted");
  expect(messages().slice(-2)).toMatchObject([
    { failure: "interrupted", text: expect.stringContaining("started") },
    { failure: "interrupted", text: expect.stringContaining("Not run") },
  ]);
});

test("a prompt typed during a turn joins its next request", async () => {
  const mock = await mockModel([{ toolCalls: [{ name: "read", arguments: { path: "." } }] }, "ok"]);
  const { chat, say } = openChat({ env: mock.env });
  chat.on((event) => event.type === "tool-start" && chat.steering.push({ text: "and be brief" }));
  await say("go");
  expect(mock.requests[1]?.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"]);
});

test("a turn that never ends stops at the limit", async () => {
  const mock = await mockModel(() => ({ toolCalls: [{ name: "read", arguments: { path: "." } }] }));
  const { say, messages } = openChat({ env: mock.env, config: { maxSteps: 3 } });
  expect((await say("go")).status).toBe("limit");
  expect([mock.requests.length, messages().at(-1).event]).toEqual([3, "limit"]);
});

test("a reply that the disk refuses is reported, kept, and saved with the next message", async () => {
  const mock = await mockModel(["first", "precious", "last"]);
  const { app, chat, say, messages } = openChat({ env: mock.env });
  await say("one");
  const full = Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
  const stop = chat.on((event) => {
    if (event.type === "text")
      vi.spyOn(app.store.disk, "create").mockImplementation(() => {
        throw full;
      });
  });
  await expect(say("two")).rejects.toThrow(/could not be saved.*no space/);
  stop();
  vi.restoreAllMocks();
  await say("three");
  expect(
    messages()
      .slice(2)
      .map(({ text }) => text),
  ).toEqual(["one", "first", "two", "precious", "three", "last"]);
});

test("a reply that broke off can be asked for again, and the requests after it keep their prefix", async () => {
  const mock = await mockModel([{ text: "Half of", cut: true }, "All of it.", "ok"]);
  const { chat, say } = openChat({ env: mock.env, config: { retries: 0 } });
  expect([(await say("go")).status, (await chat.send()).text]).toEqual(["failed", "All of it."]);
  await say("thanks");
  expect(mock.requests[2]?.messages.slice(0, 3)).toEqual(mock.requests[1]?.messages);
});

test("a paste far larger than the window is summarised from its ends, in few requests", async () => {
  const mock = await mockModel(() => "short", { contextWindow: 8000 });
  const { say } = openChat({ env: mock.env, config: { models: { mock: { contextWindow: 8000 } } } });
  expect((await say(`FIRST ${"log line\n".repeat(200_000)} LAST`)).error?.hint).toContain("`undo`");
  expect((await say("sorry")).status).toBe("completed");
  const parts = mock.requests.slice(1, -1).map(({ prompt }) => prompt);
  expect([parts.length, /FIRST.*LAST/s.test(parts.join())]).toEqual([9, true]);
});

test("the keys of MCP servers are masked in what tools give back", async () => {
  const mock = await mockModel([{ toolCalls: [{ name: "shell", arguments: { command: "cat notes" } }] }, "ok"]);
  const server = {
    type: "stdio",
    env: { DB_PASSWORD: "postgres", TICKETS_TOKEN: "first-secret-0123456789" },
    headers: { Authorization: "Bearer second-secret-0123456789" },
  };
  const cwd = scratch({ notes: "postgres first-secret-0123456789 second-secret-0123456789" });
  await openChat({ cwd, env: mock.env, yes: true, config: { mcpServers: { server } } }).say("go");
  expect(mock.requests[1]?.messages.at(-1)?.text.trim()).toBe("postgres [masked key] [masked key]");
});
