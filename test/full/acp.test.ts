import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { installation, PROGRAM } from "../support/cli.ts";
import { connectEditor } from "../support/editor.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { fsck, scratch } from "../support/scratch.ts";

async function editorFor({ env }: ReturnType<typeof installation>, answer?: (request: any) => any) {
  const child = spawn(process.execPath, [PROGRAM, "acp"], { cwd: "/", env });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, ...(await connectEditor(child, answer)) };
}

test("a turn streams, asks, shows its diff, and can be listed, loaded and continued", async () => {
  const edit = { name: "edit", arguments: { path: "a.txt", old_string: "old", new_string: "new" } };
  const shell = { name: "shell", arguments: { command: "touch b.txt" } };
  const mock = await mockModel([{ reasoning: "Hmm.", toolCalls: [edit, shell] }, "Changed one.", "Still here."]);
  const coppice = installation({ cwd: scratch({ "a.txt": "old\n" }), env: mock.env });
  const { cwd } = coppice;
  const asked: string[] = [];
  const first = await editorFor(coppice, ({ toolCall }) =>
    asked.push(toolCall.title) === 1 ? "allow_once" : "reject_once",
  );
  const { sessionId } = await first.agent.request("session/new", { cwd, mcpServers: [] });
  expect(await coppice.json("sessions")).toEqual([]);

  const link = { type: "resource_link", name: "a.txt", uri: `file://${cwd}/a.txt` };
  expect(await first.prompt(sessionId, "renew ", link)).toEqual({ stopReason: "end_turn", said: "Changed one." });
  expect([asked, readFileSync(join(cwd, "a.txt"), "utf8")]).toEqual([["edit a.txt", "shell touch b.txt"], "new\n"]);
  expect(
    first
      .of("agent_thought_chunk")
      .map(({ content }) => content.text)
      .join(""),
  ).toBe("Hmm.");
  expect(first.of("tool_call_update").filter(({ status }) => status !== "in_progress")).toMatchObject([
    {
      status: "completed",
      content: [{ type: "diff", path: join(cwd, "a.txt"), oldText: "old\n", newText: "new\n" }, {}],
    },
    { status: "failed" },
  ]);
  first.child.stdin.end();
  expect(await once(first.child, "exit")).toEqual([0, null]);

  const second = await editorFor(coppice);
  expect((await second.agent.request("session/list", { cwd })).sessions).toMatchObject([{ sessionId, cwd }]);
  await second.agent.request("session/load", { sessionId, cwd, mcpServers: [] });
  expect([second.of("user_message_chunk").length, second.of("tool_call").length]).toEqual([1, 2]);
  expect((await second.prompt(sessionId, "and now?")).said).toBe("Still here.");
  expect(mock.requests[2]?.messages).toHaveLength(6);
  fsck(coppice.store.pathOf(sessionId));
});

test("cancel keeps what came, also while a permission is unanswered", async () => {
  const mock = await mockModel([
    { text: "half", hang: true },
    { toolCalls: [{ name: "shell", arguments: { command: "true" } }] },
  ]);
  const coppice = installation({ env: mock.env });
  const cancel = () => editor.agent.notify("session/cancel", { sessionId });
  const editor = await editorFor(coppice, () => new Promise(cancel));
  const { sessionId } = await editor.agent.request("session/new", { cwd: coppice.cwd, mcpServers: [] });
  const running = editor.prompt(sessionId, "talk");
  await vi.waitUntil(() => editor.of("agent_message_chunk").length > 0, 30_000);
  await cancel();
  expect(await running).toEqual({ stopReason: "cancelled", said: "half" });
  expect((await editor.prompt(sessionId, "run")).stopReason).toBe("cancelled");
  expect(await coppice.ok("show")).toMatch(/half.*Not run/s);
});

test("slash commands are advertised and work, agents are modes, and errors name their cause", async () => {
  const mock = await mockModel(({ prompt }) => `re: ${prompt}`);
  const coppice = installation({ env: mock.env });
  const editor = await editorFor(coppice);
  const mcpServers = [
    { name: "t", command: process.execPath, args: [resolve("test/support/mcp-server.mjs")], env: [] },
  ];
  const { sessionId, modes } = await editor.agent.request("session/new", { cwd: coppice.cwd, mcpServers });
  const { availableCommands } = await vi.waitUntil(() => editor.of("available_commands_update")[0], 30_000);
  const names = availableCommands.map(({ name }: any) => name);
  expect([modes?.currentModeId, names.includes("compact"), names.includes("acp")]).toEqual(["build", true, false]);

  await editor.prompt(sessionId, "one");
  await editor.prompt(sessionId, "/reset");
  await editor.agent.request("session/set_mode", { sessionId, modeId: "plan" });
  await editor.prompt(sessionId, "two");
  expect(mock.requests[0]?.tools).toContain("mcp__t__add");
  expect(mock.requests[1]).toMatchObject({ messages: [{ text: "two" }], tools: ["read", "grep", "glob", "recall"] });
  expect((await editor.prompt(sessionId, "/rest")).said).toContain("Did you mean `reset`");
  await editor.prompt(sessionId, "/new three");
  expect(await coppice.json("sessions")).toHaveLength(2);
  const missing = editor.agent.request("session/load", { sessionId: "nothing", cwd: coppice.cwd, mcpServers: [] });
  await expect(missing).rejects.toThrow(/no session "nothing"/);
});

test("a turn that a command starts shows why it failed", async () => {
  const mock = await mockModel([{ error: "Out of order" }]);
  const coppice = installation({ env: mock.env });
  const editor = await editorFor(coppice);
  const { sessionId } = await editor.agent.request("session/new", { cwd: coppice.cwd, mcpServers: [] });
  expect((await editor.prompt(sessionId, "/new hello")).said).toContain("Out of order");
});
