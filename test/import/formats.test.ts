import { describe, expect, test } from "vitest";
import { fsck, git, scratch } from "../support/scratch.ts";
import { diskStore, memoryStore } from "../support/stores.ts";
import { context, importPaths, importText, messagesOf, otherEnds, outline, totals } from "./importing.ts";
import * as samples from "./samples.ts";

const { jsonl, START, uuid } = samples;

test("every sample gives a sound repository without signatures or second copies", async () => {
  const { report, sessions } = await importPaths(diskStore(), [scratch(samples.sampleFiles)]);
  expect(report).toMatchObject({ failures: [], skipped: { unknown: 0, damaged: 0 } });
  expect(report.sessions.map(({ tool }) => tool).join(" ")).toBe(
    "chatgpt claude-code claude-code codex gemini kward openai opencode opencode pi qckfx",
  );
  for (const { path } of sessions) {
    expect(fsck(path)).toBe("");
    expect(git(path, "log", "--all")).not.toContain("OPAQUE");
  }
});

describe("Claude Code", () => {
  test("merges split responses, and branches only where a person did", async () => {
    const { session } = await importText(jsonl(samples.claude));
    expect(outline(session)).toEqual([
      "note: /clear",
      "context: <ide_opened_file>pear.ts</ide_opened_file>",
      "user: Count the pears <image/png>",
      "assistant: Reading both. Read() Task()",
      "Read result: 3 pears",
      "Task result: 4 pears",
      "assistant: Seven.",
      "user: And apples?",
      "assistant: None.",
      "checkpoint: We counted fruit.",
      "user: Thanks",
      "user: /plant a fig",
      "context: Plant this: a fig",
    ]);
    expect(otherEnds(session)).toEqual(["context: [Request interrupted by user]"]);
    expect([session.name(), session.workspace]).toEqual(["Fruit count", "/orchard"]);
    expect(totals(session)).toMatchObject({ input: 333, cached: 300, output: 50 });
    expect(messagesOf(session)[4]).toMatchObject({
      model: "anthropic/claude-x",
      reasoning: { text: "Two files." },
      time: START + 3000,
    });
  });

  test("makes a child session of a sidechain", async () => {
    const { store, sessions } = await importText(jsonl(samples.claude));
    const [parent, child] = sessions;
    expect(outline(child!)).toEqual(["user: Count the shed", "assistant: 4 pears"]);
    expect(messagesOf(child!)[0].lineage).toEqual({ relation: "subtask", session: parent!.id });
    expect(messagesOf(parent!).find(({ tool }) => tool === "Task").subtask).toBe(child!.id);
    expect(store.latest("/orchard")?.id).toBe(parent!.id);
  });

  const delegating = [
    samples.claudeUser(1, null, "Ask someone"),
    samples.claudeBlock(2, 1, "m", { type: "tool_use", id: "a", name: "Agent", input: {} }),
    samples.claudeRecord(3, 2, "progress", {
      data: { type: "agent_progress", agentId: "x1", message: samples.claudeUser(7, null, "Echo") },
    }),
    samples.claudeUser(4, 2, [{ type: "tool_result", tool_use_id: "a", content: "ok" }], {
      toolUseResult: { agentId: "x1" },
    }),
  ];
  test.each([
    [`${uuid(1)}/subagents/agent-x1.jsonl`, "user: Task"],
    ["agent-x1.jsonl", "user: Task"],
    ["elsewhere/agent-x1.jsonl", "user: Echo"],
  ])("finds a subagent saved as %s", async (path, first) => {
    const agent = [samples.claudeUser(7, null, "Task", { isSidechain: true, agentId: "x1" })];
    const folder = scratch({ [`${uuid(1)}.jsonl`]: jsonl(delegating), [path]: jsonl(agent) });
    const { sessions } = await importPaths(memoryStore(), [`${folder}/${uuid(1)}.jsonl`]);
    expect(sessions.slice(1).map((child) => outline(child))).toEqual([[first]]);
    expect(messagesOf(sessions[0]!).at(-1).subtask).toBe(sessions[1]!.id);
  });
});

describe("Codex", () => {
  test("groups items into responses and counts usage once", async () => {
    const { session } = await importText(jsonl(samples.codex));
    expect(outline(session)).toEqual([
      "note: <permissions instructions>Read only</permissions instructions>",
      "context: # Context from my IDE setup:\npear.ts",
      "user: Count the pears",
      "assistant: Counting. spawn_agent() apply_patch()",
      `spawn_agent result: {"agent_id":"${uuid(3)}"}`,
      "apply_patch error: No such file",
      "context: <subagent_notification>done</subagent_notification>",
      "assistant: Seven.",
      expect.stringMatching(/^checkpoint: Codex compacted.*Count the pears$/s),
      "user: And apples?",
    ]);
    expect(otherEnds(session)).toEqual(["user: And plums?"]);
    expect(totals(session)).toMatchObject({ input: 200, cached: 120, output: 34 });
    expect(messagesOf(session)[4]).toMatchObject({ model: "openai/gpt-x", reasoning: { text: "Two steps." } });
  });

  test("reads early rollouts: items without an envelope, and usage before its response", async () => {
    const bare = [{ id: uuid(2), timestamp: samples.at(0), instructions: null }, { record_type: "state" }];
    const said = [
      samples.codexSays("user", "Hi").payload,
      samples.codexTokens(1, 9),
      samples.codexSays("assistant", "Hello").payload,
    ];
    const { session, report } = await importText(jsonl([...bare, ...said]));
    expect(outline(session)).toEqual(["user: Hi", "assistant: Hello"]);
    expect([totals(session).output, report.skipped.unknown]).toEqual([9, 0]);
  });

  test("takes titles, subagents and the start of a fork from its home", async () => {
    const rollout = (n: number) => `sessions/2026/01/0${n}/rollout-t-${uuid(n)}.jsonl`;
    const spawned = { source: { subagent: { thread_spawn: { parent_thread_id: uuid(2) } } } };
    const based = { forked_from_id: uuid(2), history_base: { thread_id: uuid(2), end_ordinal_exclusive: 17 } };
    const home = scratch({
      "session_index.jsonl": jsonl([{ id: uuid(2), thread_name: "Fruit count" }]),
      [rollout(1)]: jsonl([samples.codexMeta(1, based), samples.codexSays("user", "And figs?")]),
      [rollout(2)]: jsonl(samples.codex),
      [rollout(3)]: jsonl([
        samples.codexMeta(3, spawned),
        samples.codexRecord("response_item", { type: "agent_message", content: [{ text: "Count the shed" }] }),
      ]),
    });
    const { sessions } = await importPaths(memoryStore(), [`${home}/${rollout(1)}`, `${home}/${rollout(2)}`]);
    const [parent, child, fork] = sessions;
    expect(parent!.name()).toBe("Fruit count");
    expect(messagesOf(parent!).find(({ subtask }) => subtask).subtask).toBe(child!.id);
    expect(messagesOf(child!)[0].lineage).toEqual({ relation: "subtask", session: parent!.id });
    expect(outline(child!)).toEqual(["user: Count the shed"]);
    expect(outline(fork!).slice(-3)).toEqual([
      "assistant: Seven.",
      expect.stringMatching(/^origin: /),
      "user: And figs?",
    ]);
  });
});

describe("pi", () => {
  test("keeps the tree, and what a compaction kept", async () => {
    const { session } = await importText(jsonl(samples.pi));
    expect(outline(session).slice(0, 4)).toEqual([
      "user: Count the pears",
      "assistant: read()",
      "read result: 7 <image/png>",
      "assistant: Seven.",
    ]);
    expect(context(session)).toEqual(["user: And apples?", "checkpoint: We counted pears.", "shell: $ ls\nfigs"]);
    expect(otherEnds(session)).toEqual(["user: And plums?"]);
    expect(totals(session)).toEqual({ input: 222, cached: 200, output: 10, cost: 0.5 });
    expect(session.name()).toBe("Fruit count");
  });

  test("version 1 is the same session after pi has upgraded the file", async () => {
    const upgraded = [
      samples.piUser(1, null, "One"),
      samples.piUser(2, 1, "Two"),
      samples.piEntry(3, 2, "compaction", { summary: "Sum", firstKeptEntryIndex: 2 }),
    ];
    const old = [
      samples.piHeader(4, { version: undefined }),
      ...upgraded.map((entry) => ({ ...entry, id: undefined, parentId: undefined })),
    ];
    const { store, session } = await importText(jsonl(old));
    expect(context(session)).toEqual(["user: Two", "checkpoint: Sum"]);
    const again = await importText(jsonl([samples.piHeader(4), ...upgraded, samples.piUser(4, 3, "Three")]), store);
    expect(again.report.sessions).toMatchObject([{ id: session.id, added: 1 }]);
  });

  test("a fork shares its parent's commits, whichever file comes first", async () => {
    const header = samples.piHeader(9, { parentSession: `/s/t_${uuid(4)}.jsonl` });
    const fork = [header, ...samples.pi.slice(1, 5), samples.piUser(11, 4, "And figs?")];
    const folder = scratch({ "a.jsonl": jsonl(fork), "b.jsonl": jsonl(samples.pi) });
    const { store, sessions } = await importPaths(diskStore(), [folder]);
    const [parent, child] = sessions;
    const commit = parent!.branches().get(`fork/${child!.id}`);
    expect(store.list().find(({ id }) => id === child!.id)?.lineage).toEqual({
      relation: "fork",
      session: parent!.id,
      commit,
    });
    expect(outline(child!, commit).at(-1)).toBe("assistant: Seven.");
    expect([otherEnds(child!), outline(child!).at(-1), fsck(child!.path)]).toEqual([[], "user: And figs?", ""]);
    expect((await importPaths(store, [folder])).report.sessions.map(({ added }) => added)).toEqual([0, 0]);
  });
});

test("Kward: the leaf, what was typed, and a kept position", async () => {
  const { session } = await importText(jsonl(samples.kward.slice(0, -1)));
  expect(outline(session).slice(0, 4)).toEqual([
    "user: /count pears",
    "context: Count these: pears",
    "assistant: read_file()",
    "read_file result: 7",
  ]);
  expect(context(session)).toEqual(["assistant: Seven.", "checkpoint: We counted."]);
  expect(otherEnds(session)).toEqual(["user: Start again"]);
  expect(messagesOf(session)[3]).toMatchObject({ model: "openai/gpt-x", toolCalls: [{ arguments: '{"path":"p"}' }] });
});

describe("OpenCode", () => {
  test("splits tool parts, and makes a branch of what was undone", async () => {
    const { session } = await importText(JSON.stringify(samples.opencode));
    expect(outline(session)).toEqual([
      "user: Count the pears <image/png>",
      "context: Called the Read tool",
      "assistant: task() bash() bash()",
      "task result: 7",
      "bash error: no",
      "checkpoint: We counted.",
    ]);
    expect(otherEnds(session)).toEqual(["user: And plums?"]);
    expect(totals(session)).toEqual({ input: 222, cached: 200, output: 14, cost: 1 });
  });

  test("older versions already count reasoning as output", async () => {
    const old = { ...samples.opencode, info: { ...samples.opencode.info, version: "1.3.9" } };
    expect(totals((await importText(JSON.stringify(old))).session).output).toBe(10);
  });

  test("version 2, as the subagent of a session that is imported later", async () => {
    const { store, session } = await importText(
      `Exporting session: ses_2\n${JSON.stringify(samples.opencode2, null, 2)}`,
    );
    expect(outline(session)).toEqual([
      "user: Count the shed",
      "assistant: Looking. read()",
      "read result: 4",
      "context: Go on.",
    ]);
    const parent = (await importText(JSON.stringify(samples.opencode), store)).session;
    expect(messagesOf(session)[0].lineage.session).toBe(parent.id);
    expect(messagesOf(parent).find(({ tool }) => tool === "task").subtask).toBe(session.id);
  });
});

describe("Gemini CLI", () => {
  test("replays the log, keeping what was masked or rewound", async () => {
    const { session } = await importText(jsonl(samples.gemini));
    expect(outline(session).slice(0, 4)).toEqual([
      "user: Count @pears",
      "context: --- Content from referenced files ---\n\npear",
      "assistant: read_file()",
      "read_file result: 7",
    ]);
    expect(context(session)).toEqual([
      "user: And apples?",
      "checkpoint: <state_snapshot>pears</state_snapshot>",
      "assistant: None.",
    ]);
    expect(otherEnds(session)).toEqual(["user: And plums?"]);
    expect(totals(session)).toMatchObject({ input: 100, cached: 60, output: 7 });
  });

  test("a command is no prompt, but a prompt may look like one or speak of a summary", async () => {
    const said = ["/help", "/tmp has a <state_snapshot> file"].map((content) => ({
      id: content,
      type: "user",
      content,
    }));
    const messages = [...said, { id: "g", type: "gemini", content: "So it has." }];
    const { session } = await importText(JSON.stringify({ ...samples.gemini[0], messages }));
    expect(outline(session)).toEqual([
      "note: /help",
      "user: /tmp has a <state_snapshot> file",
      "assistant: So it has.",
    ]);
  });

  test("a resumed document is one session, in the workspace that its folder names", async () => {
    const [meta, first] = samples.gemini;
    const folder = scratch({
      "tmp/orchard/.project_root": "/orchard\n",
      "tmp/orchard/chats/session-1.json": JSON.stringify({ ...meta, messages: [first] }, null, 2),
      "tmp/orchard/chats/session-1.jsonl": jsonl(samples.gemini),
      [`tmp/orchard/chats/${uuid(6)}/s.jsonl`]: jsonl([{ ...meta, sessionId: "s", kind: "subagent" }, first]),
    });
    const { sessions, session } = await importPaths(memoryStore(), [folder]);
    expect(sessions.map(({ workspace }) => workspace)).toEqual(["/orchard", "/orchard"]);
    expect([session.name(), outline(session).at(-1)]).toEqual(["Fruit count", "assistant: None."]);
    expect(messagesOf(sessions[1]!)[0].lineage.session).toBe(session.id);
  });
});

test("ChatGPT: the visible thread, calls without ids, reasoning and citations", async () => {
  const { session } = await importText(JSON.stringify(samples.chatgpt));
  expect(outline(session)).toEqual([
    "context: Be brief.",
    "user: <b>Count</b> the pears",
    "note: Not in the export: file_0abc",
    "assistant: web.run()",
    "web.run result: 3\n\n4",
    "assistant: Seven. ([Pears](https://example.org))",
  ]);
  expect(otherEnds(session)).toEqual(["assistant: No idea."]);
  expect(messagesOf(session)[4].reasoning.text).toBe("Plan\nSearch.");
  expect(session.workspace).toBe("/here");
});

test("qckfx: a series of files is one session, in any order", async () => {
  const saved = (second: number, ...more: object[]) =>
    JSON.stringify({ ...samples.qckfx, createdAt: samples.at(second), messages: [...samples.qckfx.messages, ...more] });
  const folder = scratch({
    "1.json": saved(1),
    "2.json": saved(9, { role: "user", content: "More" }),
    "3.json": saved(5),
    "last.json": "{}",
  });
  const { sessions, session, report } = await importPaths(memoryStore(), [folder]);
  expect([sessions.length, report.failures, otherEnds(session)]).toEqual([1, [], []]);
  expect(outline(session)).toEqual([
    "user: Count the pears",
    "assistant: Read()",
    'Read result: {"ok":true}',
    "assistant: Seven.",
    "user: More",
  ]);
});

test.each([
  ["an array", JSON.stringify(samples.openai)],
  ["lines", jsonl(samples.openai)],
  ["a request", JSON.stringify({ model: "gpt-x", messages: samples.openai })],
])("OpenAI messages as %s", async (_, text) => {
  expect(outline((await importText(text)).session)).toEqual([
    "context: Be brief.",
    "user: Count the pears <image/png>",
    "assistant: count()",
    "count result: 3",
    "assistant: recount()",
    "recount result: 7",
    "assistant: Seven.",
  ]);
});
