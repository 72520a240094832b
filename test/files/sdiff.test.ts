import { expect, test } from "vitest";
import sdiff from "../../src/commands/files/sdiff.ts";
import { forTerminal } from "../../src/commands/style.ts";
import type { Message } from "../../src/core/message.ts";
import { openChat } from "../support/chat.ts";
import { scratch } from "../support/scratch.ts";
import { obedientChat } from "./agent.ts";

const ask: Message = { kind: "user", text: "Do it" };
const reply = (more = {}): Message => ({
  ...{ kind: "assistant", text: "Done", model: "p/m", stop: "done", durationMs: 1000, cost: 0.5 },
  ...{ usage: { input: 100, output: 10, cached: 40 }, ...more },
});
const result = (more = {}): Message => ({
  kind: "tool",
  tool: "task",
  callId: "1",
  text: "",
  durationMs: 500,
  ...more,
});
const calling = reply({ stop: "tools", toolCalls: [{ id: "1", name: "task", arguments: "{}" }] });

function sessions() {
  const { app, command } = openChat();
  const make = (name: string, ...messages: Message[]) => {
    const session = app.store.create({ name, workspace: app.workspace });
    for (const message of messages) session.append(message);
    return session;
  };
  make("base", ask, reply());
  const summary = async (...messages: Message[]) => (await command(`/sdiff base ${make("x", ...messages).id}`)).runs[1];
  return { make, summary, command };
}

test("tokens and cost include subagents and compactions", async () => {
  const { make, summary } = sessions();
  const child = make("child", ask, reply());
  const compaction: Message = {
    kind: "checkpoint",
    reason: "auto",
    text: "",
    usage: { input: 7, output: 3, cached: 0 },
    cost: 0.25,
  };
  const failed: Message = { kind: "event", event: "verify", text: "", failed: true };
  expect(
    await summary(ask, calling, result({ subtask: child.id }), compaction, reply(), failed, reply()),
  ).toMatchObject({
    ...{ agentTurns: 3, toolCalls: 1, subagents: 1, inputTokens: 407, outputTokens: 43, cachedTokens: 160 },
    ...{ cost: 2.25, durationMs: 3500, verifyFailures: 1, outcome: "completed", atLeast: {} },
  });
});

test("what was not recorded is unknown, never 0", async () => {
  const { summary } = sessions();
  const bare = { usage: undefined, cost: undefined, durationMs: undefined, source: "other:1" };
  expect(await summary(ask, reply(bare), result(bare), reply(bare))).toMatchObject({
    ...{ inputTokens: null, outputTokens: null, cachedTokens: null, cost: null, durationMs: null },
    ...{ filesModified: null, verifyFailures: null },
  });
  expect(await summary(ask, calling, result({ subtask: "deleted" }), reply())).toMatchObject({
    inputTokens: null,
    atLeast: { inputTokens: 200, cost: 1 },
  });
});

test.each([
  ["interrupted", [reply({ stop: "interrupted" })]],
  ["interrupted", [calling, result()]],
  ["failed", [reply({ stop: "error" })]],
  ["failed", [reply(), { kind: "event", event: "verify", text: "", failed: true }]],
  ["limit", [reply({ stop: "length" })]],
  ["limit", [calling, result(), { kind: "event", event: "limit", text: "" }]],
] as [string, Message[]][])("an outcome of %s", async (outcome, ending) => {
  expect((await sessions().summary(ask, ...ending)).outcome).toBe(outcome);
});

test("branches are compared by their files, patch and answers", async () => {
  const { chat, say, prompts, travel, command } = await obedientChat({ cwd: scratch({ both: "0\n", a: "a\n" }) });
  await say("echo 1 >> both; rm a; echo one two three four five six seven eight nine ten eleven twelve 世界");
  const first = prompts()[0]!;
  await travel(first.commit, { position: first.parents[0] });
  await say("echo 2 >> both; echo b > b");
  const data = await command("/sdiff main moved --patch --turns");
  for (const run of data.runs) run.durationMs = 1500;
  expect(forTerminal(sdiff.render!(data, {}), false)).toMatchInlineSnapshot(`
    "                 main         moved
    model            openai/mock  openai/mock
    agent turns      2            2
    tool calls       1            1
    files modified   2            2
    tokens (in/out)  200 / 20     200 / 20
    cache reads      80           80
    cost             unknown      unknown
    time             1.5s         1.5s
    verify failures  0            0
    outcome          completed    completed

    Only in main:
      a

    Only in moved:
      b

    In both:
      both

    Turn 1
    main                                                      │  moved
    > echo 1 >> both; rm a; echo one two three four five six  │  > echo 2 >> both; echo b > b
    seven eight nine ten eleven twelve 世界                   │  mock saw: [no output]
    mock saw: one two three four five six seven eight nine    │
    ten eleven twelve 世界                                    │

    From main to moved:
    diff --git a/a b/a
    new file mode 100644
    --- /dev/null
    +++ b/a
    @@ -0,0 +1 @@
    +a
    diff --git a/b b/b
    new file mode 100644
    --- /dev/null
    +++ b/b
    @@ -0,0 +1 @@
    +b
    diff --git a/both b/both
    --- a/both
    +++ b/both
    @@ -1,2 +1,2 @@
     0
    -1
    +2"
  `);
  const three = await command(`/sdiff ${chat.session!.id}:main HEAD ${chat.session!.id}`);
  expect(three.runs.map((run: any) => run.onlyFiles)).toEqual([["a"], [], []]);
});

test("says what is wrong with its arguments", async () => {
  const { command } = sessions();
  await expect(command("/sdiff")).rejects.toThrow("There is no replay to compare");
  await expect(command("/sdiff base")).rejects.toMatchObject({ code: "usage" });
  await expect(command("/sdiff base nope")).rejects.toThrow('There is no session or branch "nope"');
});
