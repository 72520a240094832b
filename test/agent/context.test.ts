import { expect, test } from "vitest";
import { openChat } from "../support/chat.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch } from "../support/scratch.ts";

const isSummary = (request: any) => request.tools.length === 0;
const summarising = (request: any) => (isSummary(request) ? "THE SUMMARY" : `re: ${request.prompt.slice(0, 20)}`);
const texts = (request: any) => request.messages.map((message: any) => message.text);
const window = (contextWindow: number) => ({ models: { "openai/mock": { contextWindow } } });

test("/compact summarises older turns, keeps the last, and recall still reaches the originals", async () => {
  const mock = await mockModel((request) => {
    const last = request.messages.at(-1)!;
    if (last.text === "what was it?") return { toolCalls: [{ name: "recall", arguments: { query: "PASSPHRASE" } }] };
    const commit = last.role === "tool" && request.messages.length < 7 && /\[(\w+) user\]/.exec(last.text)?.[1];
    return commit ? { toolCalls: [{ name: "recall", arguments: { commit } }] } : summarising(request);
  });
  const { say, command, chat } = openChat({ env: mock.env });
  for (const prompt of ["my own long passphrase is tangerine", "second", "third"]) await say(prompt);
  const first = chat.context().find(({ message }) => message.kind === "user")!.commit;
  await command("/compact what's -still- open");
  expect(mock.requests[3]?.prompt).toContain(`[${first.slice(0, 8)} user]`);
  expect(mock.requests[3]?.prompt).toContain("what's -still- open");
  await say("what was it?");
  expect(texts(mock.requests[4])).toEqual([
    expect.stringContaining("THE SUMMARY"),
    "third",
    "re: third",
    "what was it?",
  ]);
  expect(texts(mock.requests[6]).at(-1)).toBe(`[${first.slice(0, 8)} user]\nmy own long passphrase is tangerine`);
});

test.each([{ status: 400 }, { text: "" }, { text: "cut off", length: true }])(
  "a failed compaction (%o) changes nothing",
  async (reply) => {
    const mock = await mockModel(["a", "b", reply]);
    const { say, command, chat } = openChat({ env: mock.env, config: { retries: 0 } });
    await say("one");
    await say("two");
    const head = chat.session!.head;
    await expect(command("/compact")).rejects.toThrow();
    expect([...chat.session!.branches().values()]).toEqual([head]);
  },
);

test("compaction is automatic at 75% in mid-turn, and parts no call from its result", async () => {
  const reads = ["a", "b"].map((path) => ({ name: "read", arguments: { path } }));
  let steps = 0;
  const mock = await mockModel(
    (request) => (isSummary(request) ? "THE SUMMARY" : ++steps < 9 ? { toolCalls: reads } : "done"),
    {
      contextWindow: 8000,
    },
  );
  const cwd = scratch({ a: "word ".repeat(400), b: "text ".repeat(400) });
  const { say, notices, messages } = openChat({ cwd, env: mock.env, config: window(8000) });
  expect((await say("read on")).status).toBe("completed");
  expect(notices[0]).toMatch(/was \d\d% full.*compacted/);
  expect(messages().filter(({ kind }) => kind === "checkpoint")[0]).toMatchObject({ reason: "auto" });
  const after = mock.requests[mock.requests.findLastIndex(isSummary) + 1]!;
  expect(after.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "tool"]);
});

test("history far larger than an unknown window is summarised in parts after the overflow, then retried", async () => {
  const mock = await mockModel(summarising, { contextWindow: 6000 });
  const { say, chat, notices } = openChat({ env: mock.env });
  await say("start");
  for (let n = 0; n < 20; n++) {
    chat.record({ kind: "user", text: `marker${n}x ${"filler ".repeat(600)}` });
    chat.record({ kind: "assistant", text: "noted" });
  }
  expect(await say("still there?")).toMatchObject({ status: "completed", text: "re: still there?" });
  expect(notices.join()).toMatch(/too long.*compacted/);
  const sent = mock.requests.flatMap(texts).join();
  for (let n = 0; n < 20; n++) expect(sent).toContain(`marker${n}x`);
});

test("/reset clears the context and keeps the session, its model and its cost", async () => {
  const mock = await mockModel(() => ({ text: "ok", usage: { input: 1000, output: 500 } }));
  const config = { models: { "openai/other": { contextWindow: 6000, price: { input: 1000, output: 2000 } } } };
  const { say, command, chat, app } = openChat({ env: mock.env, config });
  await command("/model openai/other");
  await say("one");
  expect(await command("/context-usage")).toMatchObject({ tokens: 1500, share: 0.25, model: "openai/other", cost: 2 });
  await command("/reset");
  const resumed = openChat({ env: { ...mock.env, COPPICE_HOME: app.home } });
  await resumed.chat.open(resumed.app.store.open(chat.session!.id));
  await resumed.say("two");
  expect([mock.requests[1]?.body.model, texts(mock.requests[1])]).toEqual(["other", ["two"]]);
  expect((await resumed.command("/context-usage")).cost).toBe(4);
});

test("/btw answers in a fork that shares the prefix and cannot write, while the main run goes on", async () => {
  let finish = () => {};
  let started = () => {};
  const until = new Promise<void>((resolve) => (finish = resolve));
  const mock = await mockModel([
    () => {
      started();
      return { text: "main answer", until };
    },
    { toolCalls: [{ name: "write", arguments: { path: "x", content: "x" } }] },
    "side answer",
  ]);
  const { say, command, messages, app, chat } = openChat({ env: mock.env, yes: true });
  const main = say("main question");
  await new Promise<void>((resolve) => (started = resolve));
  const { id, answer } = await command("/btw what's this?");
  finish();
  await main;
  const [mainBody, sideBody] = mock.requests.map(({ body }) => body);
  expect([answer, sideBody.tools, sideBody.messages.slice(0, 2)]).toEqual([
    "side answer",
    mainBody.tools,
    mainBody.messages,
  ]);
  expect(texts(mock.requests[2]).at(-1)).toContain("only tools that read");
  expect(
    messages()
      .slice(2)
      .map(({ text }) => text),
  ).toEqual(["main question", "main answer"]);
  expect([app.store.has(id), app.store.latest(app.workspace)?.id]).toEqual([true, chat.session!.id]);
});
