import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openChat } from "../support/chat.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { writeFiles } from "../support/scratch.ts";

const write = (path: string, content = "x") => ({ toolCalls: [{ name: "write", arguments: { path, content } }] });
const task = (prompt: string, agent?: string) => ({ toolCalls: [{ name: "task", arguments: { prompt, agent } }] });

test("an agent file sets prompt, model and tools; @name routes one message, and /agent lasts over restarts", async () => {
  const mock = await mockModel(() => "ok");
  const coppice = installation({ env: mock.env });
  const file = "\ufeff---\r\nModel: openai/careful\r\ntools: Read, grep\r\n---\r\nFind faults.\r\n";
  writeFiles(coppice.home, { "agents/Review.md": file });
  await coppice.ok("first prompt");
  await coppice.ok("-c", "@review look here");
  await coppice.ok("-c", "third prompt");
  await coppice.ok("agent", "review");
  await coppice.ok("-c", "fourth prompt");
  await coppice.ok("agent", "build");
  await coppice.ok("model", "openai/big");
  await coppice.ok("-c", "fifth prompt");
  expect(mock.requests.map(({ body }) => body.model)).toEqual(["mock", "careful", "mock", "careful", "big"]);
  expect(mock.requests[1]).toMatchObject({
    prompt: "look here",
    tools: ["read", "grep"],
    system: expect.stringContaining("Find faults."),
  });
});

test("a broken agent file stops that agent only, and never gives it every tool", async () => {
  const mock = await mockModel(["ok"]);
  const { say, command, home } = openChat({ env: mock.env });
  writeFiles(home, {
    "agents/typo.md": "---\ntool: read\n---\nOnly read.",
    "agents/open.md": "---\ntools: read\nOnly read.",
    "agents/wide.md": Buffer.from("\ufeff---\ntools: read\n---\nOnly read.", "utf16le"),
    "agents/._typo.md": "left by macOS",
  });
  expect((await say("hello")).status).toBe("completed");
  await expect(command("/agent typo")).rejects.toThrow(/typo.md is not valid \(at tool\)/);
  await expect(command("/agent open")).rejects.toThrow(/front matter does not end/);
  await expect(command("/agent wide")).rejects.toThrow(/not UTF-8/);
  await expect(command("/agent ._typo")).rejects.toThrow(/no agent/);
});

test("a model chosen over an agent's own lasts over restarts and resets, until the agent is chosen again", async () => {
  const mock = await mockModel(() => "ok");
  const { COPPICE_HOME } = installation().env;
  writeFiles(COPPICE_HOME, { "agents/review.md": "---\nmodel: openai/careful\n---\nFind faults." });
  const first = openChat({ env: { ...mock.env, COPPICE_HOME } });
  await first.say("start");
  async function restarted(options = {}) {
    const next = openChat({ cwd: first.cwd, env: { ...mock.env, COPPICE_HOME }, ...options });
    await next.chat.open(next.app.store.open(first.chat.session!.id));
    return next;
  }
  for (const line of ["/agent review", "/model mock", "/reset", "/agent review", "/agent build"]) {
    await (await restarted()).command(line);
    await (await restarted()).say("go");
  }
  await (await restarted({ agent: "review", model: "big" })).say("go");
  await (await restarted()).say("go");
  const models = mock.requests.slice(1).map(({ body }) => body.model);
  expect(models).toEqual(["careful", "mock", "mock", "careful", "mock", "big", "big"]);
});

test("after /new, an agent's own model wins over the one carried over, which returns with the next agent", async () => {
  const mock = await mockModel(() => "ok");
  const { say, command, home } = openChat({ env: mock.env, model: "big" });
  writeFiles(home, { "agents/review.md": "---\nmodel: openai/careful\n---\nFind faults." });
  await say("start");
  for (const lines of [["/new --agent review"], ["/agent build"], ["/new", "/agent review"], ["/new"]]) {
    for (const line of lines) await command(line);
    await say("go");
  }
  expect(mock.requests.map(({ body }) => body.model)).toEqual(["big", "careful", "big", "careful", "big"]);
});

test("@name routes with punctuation or piped text, and a retry goes to the same agent", async () => {
  const mock = await mockModel(["ok", "ok", { status: 400 }, "ok"]);
  const coppice = installation({ env: mock.env });
  await coppice.ok("@plan: a cache");
  await coppice.run(["@plan"], { stdin: "a queue" });
  const { chat } = openChat({ env: mock.env });
  await chat.send({ text: "a stack", agent: "plan" });
  await chat.send();
  expect(mock.requests.map(({ prompt, tools }) => [prompt, tools.includes("write")])).toEqual(
    ["a cache", "a queue", "a stack", "a stack"].map((prompt) => [prompt, false]),
  );
});

test.each([
  ["routed elsewhere", "plan", undefined],
  ["whose agent was changed since", undefined, "/agent plan"],
  ["whose model was changed since", undefined, "/model big"],
])("a prompt does not join a turn %s", async (_, agent, line) => {
  const mock = await mockModel([
    async () => {
      if (line) await command(line);
      chat.steering.push({ text: "next" });
      return { toolCalls: [{ name: "glob", arguments: { pattern: "*" } }] };
    },
    "ok",
  ]);
  const { chat, command } = openChat({ env: mock.env });
  await chat.send({ text: "go", agent });
  expect([mock.requests[1]?.prompt, chat.steering]).toEqual(["go", [{ text: "next" }]]);
});

test("changes of a turn that failed are verified when it is taken up again, but not by a side question", async () => {
  const mock = await mockModel([write("a"), { status: 400 }, "aside", "done", "just talk"]);
  const { say, chat, command, messages, cwd } = openChat({
    env: mock.env,
    yes: true,
    config: { verify: { command: "touch checked" } },
  });
  await say("change");
  await command("/btw what failed?");
  expect(existsSync(join(cwd, "checked"))).toBe(false);
  await chat.send();
  await say("talk");
  expect(messages().filter(({ event }) => event === "verify")).toHaveLength(1);
});

test("a subagent works in a child session, whose changes the parent records, and can be continued alone", async () => {
  const mock = await mockModel([task("make a file"), write("made.txt"), "made it", "all done", "still here"]);
  const { say, command, chat, app, messages } = openChat({ env: mock.env, yes: true });
  await say("delegate");
  const parent = chat.session!;
  const result = messages().find(({ tool }) => tool === "task");
  expect(result.text).toBe("made it");
  expect(String(parent.history.file(parent.head, "made.txt")?.data)).toBe("x");
  expect(app.store.list().find(({ id }) => id === result.subtask)?.lineage).toMatchObject({
    relation: "subtask",
    session: parent.id,
  });
  expect(app.store.latest(app.workspace)?.id).toBe(parent.id);

  const { id } = await command(`/fork-subagent ${result.subtask}`);
  await say("and now?");
  expect([chat.session!.id, mock.requests[4]?.messages[0]?.text]).toEqual([id, "make a file"]);
});

test("subagents have the orchestrator's permissions, and a depth limit", async () => {
  const mock = await mockModel([task("level one"), task("level two"), write("x"), "denied", "back", "done"]);
  const { say, cwd } = openChat({ env: mock.env });
  await say("delegate");
  expect(mock.requests.slice(0, 3).map(({ tools }) => tools.includes("task"))).toEqual([true, true, false]);
  expect(existsSync(join(cwd, "x"))).toBe(false);
});

test("the plan agent only reads, and approval hands over to build", async () => {
  const mock = await mockModel([write("early"), "The design.", write("built"), "Built."]);
  const { say, command, messages, cwd } = openChat({ env: mock.env, yes: true, agent: "plan" });
  await say("design it");
  await command("/approve keep it small");
  expect(["early", "built"].map((name) => existsSync(join(cwd, name)))).toEqual([false, true]);
  expect(messages().find(({ kind }) => kind === "approval").agent).toBe("build");
  expect(mock.requests[2]?.prompt).toMatch(/Design approved.*keep it small/s);
  await expect(command("/approve")).rejects.toThrow(/no design/);
});

test("verify runs only after changes, and a failure goes back to the model a bounded number of times", async () => {
  const mock = await mockModel([
    "chat only",
    write("a", "bad"),
    "done",
    write("a", "good"),
    "fixed",
    write("a", "bad"),
    "done",
    "stuck",
  ]);
  const config = { verify: { command: "grep -q good a || { echo not good; exit 1; }", attempts: 1 } };
  const { say, messages } = openChat({ env: mock.env, yes: true, config });
  const checks = () => messages().flatMap(({ event, failed }) => (event === "verify" ? [!failed] : []));
  await say("talk");
  expect([(await say("change")).status, checks()]).toEqual(["completed", [false, true]]);
  expect(mock.requests[3]?.prompt).toContain("not good");
  expect([(await say("break")).status, checks()]).toEqual(["failed", [false, true, false, false]]);
});

test("a subagent uses the model of the turn that started it", async () => {
  const mock = await mockModel([task("look"), "found", "done"]);
  await openChat({ env: mock.env }).chat.send({ text: "delegate", model: "big" });
  expect(mock.requests.map(({ body }) => body.model)).toEqual(["big", "big", "big"]);
});

test("a design can be approved after it was compacted, and /new with a wrong model leaves the session open", async () => {
  const mock = await mockModel([{ text: ["The design. ".repeat(10_000)] }, "A summary."]);
  const { say, command, chat } = openChat({ env: mock.env, agent: "plan" });
  await say("design it");
  await command("/compact");
  await expect(command("/new -m wrong/ hello")).rejects.toThrow(/names no model/);
  expect(chat.context().map(({ message }) => message.kind)).toEqual(["checkpoint"]);
  expect((await command("/approve --wait")).agent).toBe("build");
});
