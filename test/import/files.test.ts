import { symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { git, project, scratch } from "../support/scratch.ts";
import { memoryStore } from "../support/stores.ts";
import { importPaths, importText, messagesOf, outline } from "./importing.ts";
import { chatGptOf, chatgpt, codex, jsonl, PNG, parts, pi, piHeader, piReply, piUser, sampleFiles } from "./samples.ts";

const SAVED_AS: Record<string, (text: string) => string> = {
  "with a byte order mark": (text) => `\ufeff${text}`,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with blank lines": (text) => `\n${text.replaceAll("\n", "\n \n")}`,
  "without a last newline": (text) => text.trimEnd(),
};

test.each(Object.entries(SAVED_AS))("a file %s gives the same sessions", async (_, save) => {
  const read = async (text: string) => {
    const { report, sessions } = await importText(text);
    return [report.failures, report.skipped, sessions.map((session) => [session.id, outline(session)])];
  };
  for (const text of Object.values(sampleFiles)) expect(await read(save(text))).toEqual(await read(text));
});

test("a damaged, unknown, joined or cut line costs only itself", async () => {
  const line = (n: number) => JSON.stringify(piUser(n, n === 1 ? null : n - 1, `Line ${n}`));
  const lines = [
    JSON.stringify(piHeader(1)),
    line(1),
    line(2).slice(0, 40),
    line(3) + line(4),
    '{"type":"new"}',
    "\0\0\0",
    line(5),
    line(6).slice(0, -2),
  ];
  const { session, report } = await importText(lines.join("\n"));
  expect(outline(session)).toEqual(["user: Line 1", "user: Line 3", "user: Line 4", "user: Line 5"]);
  expect(report).toMatchObject({ skipped: { damaged: 3, unknown: 1 }, failures: [] });
});

test.each(['{"type":"sess', "[garbage", "garbage", '{"a":', '{"a":1}{"b":'])(
  "a first line of %s costs only itself",
  async (first) => {
    const { session, report } = await importText(`${first}\n${jsonl(pi.slice(1))}`);
    expect(outline(session)).toEqual(outline((await importText(jsonl(pi))).session));
    expect(report).toMatchObject({ skipped: { damaged: 1 }, failures: [] });
  },
);

test("a bad file is named and does not stop the rest", async () => {
  const folder = scratch({
    "a.json": '{"name":"package"}',
    "b.json": sampleFiles["opencode.json"]!.slice(0, 900),
    "c.zip": "PK\x03\x04 and no more",
    "d.jsonl": jsonl(pi),
    "e.jsonl": "",
    "notes.txt": "hello",
  });
  symlinkSync(folder, `${folder}/loop`);
  const { report } = await importPaths(memoryStore(), [
    `${folder}/missing`,
    folder,
    `${folder}/notes.txt`,
    `${folder}/d.jsonl`,
  ]);
  expect(report.failures.map(({ file, problem }) => `${file.slice(folder.length + 1)}: ${problem}`)).toEqual([
    expect.stringMatching(/^missing: There is no such file/),
    expect.stringMatching(/^a.json: It is not a session/),
    expect.stringMatching(/^b.json: Its JSON is cut short or damaged/),
    expect.stringMatching(/^c.zip: Its ZIP archive is cut short or damaged/),
    expect.stringMatching(/^notes.txt: It is not a session/),
  ]);
  expect([report.sessions.length, report.empty]).toEqual([1, 1]);
});

const talk = (id: string, text = "Hello") => chatGptOf(id, 1, [[0, "user", parts(text)]]);

test("an array on one line is read an element at a time, up to where it is cut", async () => {
  const text = JSON.stringify(Array.from({ length: 20 }, (_, n) => talk(`c${n}`, "é😀".repeat(9000))));
  const { report, sessions } = await importText(text.slice(0, -100));
  expect(sessions.map((session) => outline(session)[0])).toEqual(Array(19).fill(`user: ${"é😀".repeat(9000)}`));
  expect(report.failures).toMatchObject([{ problem: expect.stringContaining("cut short") }]);
});

test("a ChatGPT export gives its pictures, zipped or unpacked", async () => {
  const folder = project({
    "conversations-000.json": JSON.stringify([chatgpt]),
    "conversations-001.json": JSON.stringify([talk("c2")]),
    "user.json": '{"id":"user-1"}',
    "message_feedback.json": "[]",
    "user-1/file_0abc.dat": Buffer.from(PNG, "base64"),
  });
  const zip = `${scratch()}/download`;
  git(folder, "archive", "--format=zip", "-o", zip, "HEAD");
  const bytes = await readFile(zip);
  for (const path of [zip, folder]) {
    const { report, session } = await importPaths(memoryStore(), [path]);
    expect([report.sessions.length, report.failures]).toEqual([2, []]);
    const [picture] = messagesOf(session).find(({ kind }) => kind === "user").attachments;
    expect([picture.mime, Buffer.from(picture.data).toString("base64")]).toEqual(["image/png", PNG]);
  }
  expect(await readFile(zip)).toEqual(bytes);
});

test("a zstd file gives the same commits", async () => {
  const data = Buffer.from(jsonl(codex));
  // A frame header with a window of 128 KiB, then one last block that is stored as it is.
  const header = Buffer.from("28b52ffd0038000000", "hex");
  header.writeUIntLE(data.length * 8 + 1, 6, 3);
  const frame = Buffer.concat([header, data]);
  expect((await importText(frame)).session.head).toBe((await importText(data)).session.head);
  expect((await importText(frame.subarray(0, 200))).report.failures[0]?.problem).toContain("zstd data is cut short");
});

test("what is over a limit costs only itself", async () => {
  const nested = (levels: number) => JSON.parse(`${"[".repeat(levels)}${"]".repeat(levels)}`);
  const call = (n: number, levels: number) =>
    piReply(n, n - 1, { type: "toolCall", id: `c${n}`, name: "deep", arguments: nested(levels) });
  const { session, report } = await importText(
    jsonl([piHeader(1), piUser(1, null, "x".repeat(33 << 20)), call(2, 190), call(3, 210), piUser(4, 3, "End")]),
  );
  expect(outline(session).map((line) => line.slice(-22))).toEqual([
    " too large to import.]",
    "assistant: deep()",
    "user: End",
  ]);
  expect(report.skipped).toEqual({ oversized: 1, damaged: 1, unknown: 0 });
  expect((await importText("[".repeat(5_000_000))).report.failures[0]?.problem).toContain(
    "over the limit of 200 levels",
  );
});

test("an interrupt stops between sessions, and keeps those that are done", async () => {
  const stop = new AbortController();
  const folder = scratch({ "all.json": JSON.stringify([talk("a"), talk("b")]), "more.jsonl": jsonl(pi) });
  const { store, report } = await importPaths(memoryStore(), [folder], {
    signal: stop.signal,
    onProgress: () => stop.abort(),
  });
  expect([report.cancelled, store.list().length]).toEqual([true, 1]);
});

test("a link among an export's files is not followed", async () => {
  const folder = scratch({ "conversations.json": JSON.stringify([chatgpt]) });
  symlinkSync(`${scratch({ key: "secret" })}/key`, `${folder}/file_0abc.dat`);
  const { session } = await importPaths(memoryStore(), [folder]);
  expect(outline(session)).toContain("note: Not in the export: file_0abc");
});

test("a workspace with control characters is no workspace", async () => {
  const { session } = await importText(jsonl([piHeader(1, { cwd: "/a\0\n" }), piUser(1, null, "Hi")]));
  expect(session.workspace).toBe("/here");
});
