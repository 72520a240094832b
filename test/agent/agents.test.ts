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

  writeFiles(coppice.home, { "agents/typo.md": "---\ntool: read\n---\nOnly read." });
  expect((await coppice.run(["agent"])).stderr).toMatch(/typo.md is not valid \(at tool\)/);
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
