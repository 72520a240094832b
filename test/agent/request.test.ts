import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { awkwardText } from "../support/awkward-text.ts";
import { openChat } from "../support/chat.ts";
import { mockModel } from "../support/mock-model-fixture.ts";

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
