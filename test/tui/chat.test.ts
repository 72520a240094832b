import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../support/scratch.ts";
import { chatInTerminal, gate, KEYS, pasted } from "./terminal.ts";

const texts = (messages: { text: string }[]) => messages.map(({ text }) => text);

test("a turn is shown with its footer, and leaving names the session", async () => {
  const config = { models: { "openai/mock": { contextWindow: 10_000 } } };
  const reply = { reasoning: "Thinking.", text: "Hello **there**.", usage: { input: 2400, output: 100 } };
  const chat = await chatInTerminal([reply], { config });
  chat.submit("greet me");
  await chat.shows("› greet me\n\nThinking.\n\nHello there.");
  await chat.shows(/greet me · main · openai\/mock · build · [\d.]+s · 25% of 10.0k$/);
  chat.send(KEYS.ctrlD);
  await chat.left;
  expect(chat.state.raw).toBe(false);
  expect(chat.notices.at(-1)).toContain(`coppice -s ${chat.app.store.latest(chat.cwd)!.id}`);
});

test.each([KEYS.ctrlD, KEYS.ctrlC + KEYS.ctrlC, "/exit\r"])(
  "an unused chat left by %j leaves no session",
  async (keys) => {
    const chat = await chatInTerminal([]);
    chat.send(keys);
    await chat.left;
    expect(chat.app.store.latest(chat.cwd)).toBeUndefined();
    expect(chat.notices).toEqual([]);
  },
);

test("what is typed during a turn is queued, then sent", async () => {
  const first = gate();
  const chat = await chatInTerminal([{ text: "Busy.", until: first.until }, "Both done."]);
  chat.submit("one");
  await chat.shows("Busy.");
  chat.send("two\r", "three\r");
  await chat.shows("Queued: two\nQueued: three");
  first.open();
  await chat.shows("Both done.");
  expect(texts(chat.saved("user"))).toEqual(["one", "two", "three"]);
});

test("Esc keeps what came and hands back what was queued", async () => {
  const chat = await chatInTerminal([{ text: "Half an", hang: true }]);
  chat.submit("one");
  await chat.shows("Half an");
  chat.send("two\r", "!touch ran\r", "typing");
  await chat.shows("Queued: two\nQueued: !touch ran");
  chat.send(KEYS.esc);
  await chat.shows("Stopped.");
  await chat.editorHolds("two\n\n typing");
  await chat.idle();
  expect(chat.saved("assistant")).toMatchObject([{ text: "Half an", stop: "interrupted" }]);
  expect(fs.readdirSync(chat.cwd)).toEqual([]);
});

test("/btw answers while the main reply streams", async () => {
  const chat = await chatInTerminal(({ prompt }) =>
    prompt.includes("aside") ? "Side **answer**." : { text: "Main", hang: true },
  );
  chat.submit("work");
  await chat.shows("Main");
  chat.submit("/btw an aside");
  await chat.shows(/│ Side answer\.[\s\S]*Main\n\n. Working/);
});

test("a prompt typed right after /new goes to the new session", async () => {
  const chat = await chatInTerminal(["Old.", "New."], { before: (shell) => shell.say("old") });
  await chat.shows("Old.");
  chat.send("/new\r", "fresh\r");
  await chat.shows("New.");
  expect(chat.screen()).not.toContain("Old.");
  expect(texts(chat.saved("user"))).toEqual(["fresh"]);
});

test("a prompt that cannot be sent goes back to the editor", async () => {
  const chat = await chatInTerminal([], {
    env: { COPPICE_MODEL: "nowhere/model", OPENAI_BASE_URL: undefined, OPENAI_API_KEY: undefined },
  });
  chat.submit("@plan keep me");
  await chat.shows(/^! /m);
  await chat.editorHolds("@plan keep me");
});

test("a prompt that cannot be saved goes back to the editor", async () => {
  const chat = await chatInTerminal(["Old."], { before: (shell) => shell.say("old") });
  const full = vi.spyOn(fs, "fsyncSync").mockImplementation(() => {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  onTestFinished(() => full.mockRestore());
  chat.submit("keep me");
  await chat.shows("Free some disk space");
  await chat.editorHolds("keep me");
});

test("after a failed reply, Enter tries again without repeating the prompt", async () => {
  const chat = await chatInTerminal([{ status: 401, error: "Bad key" }, "Now it works."]);
  chat.submit("hello");
  await chat.shows("Enter tries again");
  await chat.idle();
  chat.send(KEYS.enter);
  await chat.shows("Now it works.");
  expect(texts(chat.saved("user"))).toEqual(["hello"]);
});

test("text that was streamed before a retry is taken back", async () => {
  const cut = { text: "Void one.\n\nVoid two.\n\nVoid and more and more", chunkDelayMs: 30, cut: true };
  const chat = await chatInTerminal([cut, "Valid."]);
  chat.submit("hello");
  await chat.shows(/› hello\n\n! [\s\S]*Retrying[\s\S]*Valid\./);
  expect(chat.state.written).toContain("Void one.");
  expect(chat.all()).not.toContain("Void");
});

test("a !command runs with live output, and the model sees it", async () => {
  const chat = await chatInTerminal(["Seen."]);
  chat.submit("!echo out$((1+1)); until [ -e go ]; do sleep 0.05; done");
  await chat.shows(/out2\n\n. Working/);
  chat.submit("what now");
  fs.writeFileSync(join(chat.cwd, "go"), "");
  await chat.shows("Seen.");
  expect(JSON.stringify(chat.mock.requests[0]!.body)).toContain("out2");
});

test("pastes keep their lines and tabs, large ones too", async () => {
  const large = "all:\n\tcc main.c\n".repeat(50).trim();
  const chat = await chatInTerminal(["Read."]);
  chat.send("a\n", pasted("b\r\tc"), "\x1b[13;2u", pasted(large));
  await chat.editorHolds("a\n b\n ⇥c\n [paste #1 +100 lines]");
  chat.send(KEYS.enter);
  await chat.shows("Read.");
  expect(texts(chat.saved("user"))).toEqual([`a\nb\n\tc\n${large}`]);
});

test("the history outlasts the chat, without /config lines", async () => {
  const first = await chatInTerminal(["Noted."]);
  first.send("remember me\r", "/config providers.openai.apiKey\r");
  await first.shows("Noted.");
  const second = await chatInTerminal([], { cwd: first.cwd, env: first.env });
  second.send(KEYS.up);
  await second.editorHolds("remember me");
});

test("commands, agents and files are completed, and a mentioned file is attached", async () => {
  const chat = await chatInTerminal(["Read."], { cwd: scratch({ "docs/my notes.md": "the content\n" }) });
  chat.send("/vers");
  await chat.shows("→ version");
  chat.send(KEYS.ctrlC, "@pl");
  await chat.shows("→ @plan");
  chat.send("\t", "see @notes");
  await chat.shows("→ docs/my notes.md");
  chat.send(KEYS.enter);
  await chat.editorHolds('@plan see @"docs/my notes.md"');
  chat.send(KEYS.enter);
  await chat.shows("+ docs/my notes.md\n\nRead.");
  expect(chat.saved("user")).toMatchObject([{ agent: "plan", attachments: [{ name: "docs/my notes.md" }] }]);
});

test("a suggestion for an earlier text does not change what is sent", async () => {
  const chat = await chatInTerminal([]);
  chat.send("/ne");
  await chat.shows("→ new");
  chat.submit("ver");
  await chat.shows('There is no command "never"');
});

test("a draft keeps its attachments through editing", async () => {
  const attachments = [{ name: "log.txt", mime: "text/plain", data: Buffer.from("old log") }];
  const chat = await chatInTerminal(["Read."], { draft: { text: "explain", attachments } });
  await chat.shows("Attached: log.txt");
  chat.submit(" this");
  await chat.shows("Read.");
  expect(chat.saved("user")).toMatchObject([{ text: "explain this", attachments: [{ name: "log.txt" }] }]);
  expect(chat.screen()).not.toContain("Attached:");
});

test("a table's last column wraps under itself", async () => {
  const chat = await chatInTerminal([], { columns: 44 });
  chat.submit("/help new");
  await chat.shows(/\n( {2}--files \S+ +)Files to attach.*\n {12,}\S.*commas\n/);
});
