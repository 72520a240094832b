import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { chatInTerminal, dialogsInTerminal, gate, KEYS, pasted } from "./terminal.ts";

const write = (path: string) => ({ name: "write", arguments: { path, content: "first\nsecond\n" } });

test("a long detail scrolls, and Enter alone means no", async () => {
  const { dialogs, send, shows, screen } = dialogsInTerminal(60, 16);
  const answer = dialogs.confirm("Sure?", Array.from({ length: 30 }, (_, at) => `detail ${at + 1}`).join("\n"));
  await shows("lines 1-9 of 30");
  send(KEYS.pageDown.repeat(5));
  await shows("detail 30");
  expect(screen()).toContain("Sure?");
  send(KEYS.enter);
  expect(await answer).toBe(false);
});

test("dialogs wait their turn, a secret is never drawn, and an abort withdraws a question", async () => {
  const { dialogs, send, shows, state } = dialogsInTerminal();
  const stopping = new AbortController();
  const key = dialogs.input("Key", { secret: true });
  const withdrawn = dialogs.permit({ action: "shell", target: "never shown" }, stopping.signal);
  const name = dialogs.input("Name", { initial: "old" });
  send(pasted("hunter2\n"));
  await shows("› •••••••");
  stopping.abort();
  send(KEYS.enter);
  await shows("› old");
  send("er", KEYS.enter);
  expect([await key, await withdrawn, await name]).toEqual(["hunter2", { allow: false }, "older"]);
  expect(state.written).not.toMatch(/hunter2|never shown/);
});

test("once asks again, always does not, and the edit is shown as a diff", async () => {
  const chat = await chatInTerminal([{ toolCalls: [write("a"), write("b"), write("c")] }, "Written."]);
  chat.submit("go");
  await chat.shows("Allow this edit?\na\n   1 + first\n   2 + second");
  chat.send("y");
  await chat.shows("Allow this edit?\nb");
  chat.send("a", KEYS.enter);
  await chat.shows("Written.");
  expect(chat.all()).toContain("● write c  +2 -0\n   1 + first");
  expect(readFileSync(join(chat.cwd, "c"), "utf8")).toBe("first\nsecond\n");
});

test("the whole command is shown, and the reason for a no reaches the model", async () => {
  const command = `echo ${"long ".repeat(30)}\necho \x1b[8mhidden end`;
  const chat = await chatInTerminal([{ toolCalls: [{ name: "shell", arguments: { command } }] }, "Fine."]);
  chat.submit("go");
  await chat.shows("echo ␛[8mhidden end\n\n› y");
  chat.send("n", KEYS.enter);
  await chat.shows("Why not");
  chat.submit("use make");
  await chat.shows("Fine.");
  expect(chat.saved("tool")).toMatchObject([{ failure: "denied", text: "Permission denied. use make" }]);
});

test.each(["yes, and then", "also this"])("typing %j under a question goes to the editor", async (typed) => {
  const chat = await chatInTerminal([{ toolCalls: [write("a")] }]);
  chat.submit("go");
  await chat.shows("Allow this edit?");
  chat.submit(typed);
  await chat.shows(`Queued: ${typed}`);
  expect(chat.screen()).toContain("Allow this edit?");
  chat.send(KEYS.esc);
  await chat.editorHolds(typed);
  await chat.idle();
  expect(existsSync(join(chat.cwd, "a"))).toBe(false);
  expect(chat.saved("tool")).toMatchObject([{ failure: "interrupted" }]);
});

test("with text in the editor, a question is answered by the arrows and the text stays", async () => {
  const reply = gate();
  const chat = await chatInTerminal([{ toolCalls: [write("a")], until: reply.until }, "Written."]);
  chat.submit("go");
  chat.send("half a thought ma");
  reply.open();
  await chat.shows("typing goes to the editor");
  chat.send("y", KEYS.down, KEYS.enter);
  await chat.shows("Written.");
  await chat.editorHolds("half a thought may");
});

test("with no model, the set-up is offered, and a prompt comes back if it is declined", async () => {
  const chat = await chatInTerminal([], { env: { COPPICE_MODEL: undefined } });
  await chat.shows("Choose a provider");
  chat.send(KEYS.esc);
  await chat.shows("Cancelled");
  chat.submit("hello");
  await chat.shows("Choose a provider");
  chat.send(KEYS.esc);
  await chat.editorHolds("hello");
  expect(await chat.app.config()).toEqual({});
  expect(chat.app.store.latest(chat.cwd)).toBeUndefined();
});

test("the set-up leads to an answer from a server of one's own", async () => {
  const chat = await chatInTerminal(["It works."], { env: { COPPICE_MODEL: undefined } });
  for (const [question, answer] of [
    ["Choose a provider", "another"],
    ["base URL", chat.mock.url],
    ["API key", "key-for-the-mock"],
    ["Choose a model", ""],
    ["now the default", "hello"],
  ]) {
    await chat.shows(question!);
    chat.submit(answer!);
  }
  await chat.shows("It works.");
  expect(chat.state.written).not.toContain("key-for-the-mock");
});

test("a project's settings are offered for trust", async () => {
  const chat = await chatInTerminal([], { cwd: scratch({ ".coppice/config.json": '{"agent": "plan"}' }) });
  await chat.shows('Trust this project\'s settings?\n.coppice/config.json:\n{"agent": "plan"}');
  chat.send("y", KEYS.enter);
  await chat.shows(/mock · plan$/);
});

test("a minified file's one line can be read to its end", async () => {
  const { dialogs, send, shows } = dialogsInTerminal(107, 400);
  const diff = `@@ -0,0 +1 @@\n+${"x".repeat(300_000)}END\n`;
  void dialogs.permit({ action: "edit", target: "min.js", diff }, new AbortController().signal);
  await shows("of 3002");
  send(KEYS.pageDown.repeat(10));
  await shows("END");
});
