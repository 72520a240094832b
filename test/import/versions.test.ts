// What other versions of the tools write.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { fsck, git, project, scratch } from "../support/scratch.ts";
import { diskStore, memoryStore } from "../support/stores.ts";
import { context, importPaths, importText, outline } from "./importing.ts";
import * as samples from "./samples.ts";

const { claudeBlock, claudeRecord, claudeUser, codexRecord, jsonl, piEntry, piHeader, piReply, piUser } = samples;
const text = (text: string) => ({ type: "text", text });
const command = (name: string, args: string) =>
  `<command-name>/${name}</command-name>\n<command-message>${name}</command-message>\n<command-args>${args}</command-args>`;

test("a command of Claude Code's own is a prompt if the model answers it", async () => {
  const { session } = await importText(
    jsonl([
      claudeUser(1, null, command("model", "large")),
      claudeUser(2, 1, command("goal", "every pear is counted")),
      claudeUser(3, 2, "<local-command-stdout>Goal set</local-command-stdout>"),
      claudeUser(4, 3, "Work towards the goal.", { isMeta: true }),
      claudeBlock(5, 4, "m1", text("Seven.")),
      claudeUser(6, 5, command("model", "small")),
      claudeUser(7, 6, "And plums?"),
      claudeBlock(8, 7, "m2", text("Two.")),
    ]),
  );
  expect(outline(session).filter((line) => /^user|\/model/.test(line))).toEqual([
    "note: /model large",
    "user: /goal every pear is counted",
    "note: /model small",
    "user: And plums?",
  ]);
  expect(session.name()).toBe("/goal every pear is counted");
});

test("a reminder after the typed text is not part of the prompt", async () => {
  const [reminder, quoting] = ["<system-reminder>Be brief</system-reminder>", "What is <ide_x>this</ide_x>"];
  const { session } = await importText(
    jsonl([claudeUser(1, null, [text("Count"), text(reminder), text(reminder)]), claudeUser(2, 1, quoting)]),
  );
  expect(outline(session)).toEqual(["user: Count", `context: ${reminder}\n\n${reminder}`, `user: ${quoting}`]);
});

test("a compaction keeps the messages that it lists", async () => {
  const compactMetadata = { preservedMessages: { anchorUuid: "r6", uuids: ["r3", "r4"] } };
  const { session } = await importText(
    jsonl([
      claudeUser(1, null, "Pears?"),
      claudeBlock(2, 1, "m1", text("Seven.")),
      claudeUser(3, 2, "Plums?"),
      claudeBlock(4, 3, "m2", text("Two.")),
      claudeRecord(5, null, "system", { subtype: "compact_boundary", compactMetadata }),
      claudeUser(6, 5, "Summary", { isCompactSummary: true }),
    ]),
  );
  expect(context(session)).toEqual(["user: Plums?", "assistant: Two.", "checkpoint: Summary"]);
});

test("a Codex subagent's task can be a record of its own", async () => {
  const from = (content: string) => codexRecord("inter_agent_communication", { author: "/root", content });
  const { session, report } = await importText(
    jsonl([
      samples.codexMeta(3, { parent_thread_id: samples.uuid(2) }),
      from("Count the shed"),
      samples.codexSays("assistant", "Four."),
      codexRecord("response_item", { type: "context_compaction" }),
      from("Thanks"),
    ]),
  );
  expect(outline(session)).toEqual(["user: Count the shed", "assistant: Four.", "context: Thanks"]);
  expect(report.skipped.unknown).toBe(0);
});

test("the skills and files that pi expands are not part of the prompt", async () => {
  const skill = '<skill name="prune" location="/skills/prune.md">\nCut low.\n</skill>';
  const files = '<file name="/orchard/a">\npears\n</file>\n<file name="/orchard/b"></file>';
  const { session } = await importText(
    jsonl([piHeader(1), piUser(1, null, `${files}\nCount these`), piUser(2, 1, `${skill}\n\nthe hazel`)]),
  );
  expect(outline(session)).toEqual([
    "user: Count these",
    `context: ${files}`,
    "user: /skill:prune the hazel",
    `context: ${skill}`,
  ]);
});

test("pi's labels become tags, and one that was deleted here stays deleted", async () => {
  const label = (n: number, target: number, label?: string) =>
    piEntry(n, n - 1, "label", { targetId: `0000000${target}`, label });
  const records = [piHeader(1), piUser(1, null, "Pears?"), piReply(2, 1, text("Seven.")), label(3, 1, "good start")];
  const store = diskStore();
  const { session } = await importText(jsonl([...records, label(4, 2, "gone"), label(5, 2)]), store);
  expect([...session.tags()]).toEqual([["good-start", session.resolve("HEAD~1")]]);
  git(session.path, "tag", "-d", "good-start");
  await importText(jsonl([...records, label(4, 2, "main")]), store);
  expect([...session.tags()]).toEqual([[`main-${session.head.slice(0, 8)}`, session.head]]);
  expect(fsck(session.path)).toBe("");
});

test("ChatGPT's export is found inside the privacy portal's archive", async () => {
  const zip = (folder: string) => {
    const path = `${scratch()}/download`;
    git(folder, "archive", "--format=zip", "-o", path, "HEAD");
    return path;
  };
  const holding = (files: Record<string, string>) => readFileSync(zip(project(files)));
  const portal = project({
    "Activity/Conversations__7-chatgpt-0001.zip": holding({ "conversations.json": JSON.stringify([samples.chatgpt]) }),
    "Activity/Files__7-files-0001.zip": holding({ "upload.jsonl": jsonl(samples.pi) }),
  });
  const [download, temporary] = [zip(portal), scratch()];
  vi.stubEnv("TMPDIR", temporary);
  const reports = [await importPaths(memoryStore(), [download]), await importPaths(memoryStore(), [portal])];
  vi.unstubAllEnvs();
  for (const { report } of reports) expect(report).toMatchObject({ sessions: [{ tool: "chatgpt" }], failures: [] });
  expect(readdirSync(temporary)).toEqual([]);
});

test.each([samples.START / 1000, samples.START])("ChatGPT's time %d is read in its own unit", async (create_time) => {
  const { session } = await importText(JSON.stringify({ ...samples.chatgpt, create_time }));
  expect(session.history.conversation(session.head)[0]?.message.time).toBe(samples.START);
});
