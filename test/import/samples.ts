// Small sessions in each format, with the traps that real ones have.
export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";
export const START = Date.UTC(2026, 0, 5, 9);
export const at = (second: number) => new Date(START + second * 1000).toISOString();
export const uuid = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`;
export const jsonl = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const text = (text: string) => ({ type: "text", text });

export function claudeRecord(n: number, parent: number | null, type: string, fields: object) {
  const parentUuid = parent === null ? null : `r${parent}`;
  return { type, uuid: `r${n}`, parentUuid, sessionId: uuid(1), cwd: "/orchard", timestamp: at(n), ...fields };
}
export const claudeUser = (n: number, parent: number | null, content: unknown, fields = {}) =>
  claudeRecord(n, parent, "user", { message: { role: "user", content }, ...fields });
export function claudeBlock(n: number, parent: number, id: string, block: object, output = 5, fields = {}) {
  const usage = {
    input_tokens: 10,
    cache_read_input_tokens: 100,
    cache_creation_input_tokens: 1,
    output_tokens: output,
  };
  return claudeRecord(n, parent, "assistant", {
    message: { id, model: "claude-x", content: [block], usage },
    ...fields,
  });
}
const claudeCall = (id: string, name = "Read", input: object = { file_path: id }) => ({
  type: "tool_use",
  id,
  name,
  input,
});
const claudeResult = (n: number, parent: number, id: string, content: unknown, fields = {}) =>
  claudeUser(n, parent, [{ type: "tool_result", tool_use_id: id, content }], fields);

export const claude = [
  { type: "summary", summary: "Another session's title", leafUuid: "elsewhere" },
  claudeUser(1, null, "<command-name>/clear</command-name><command-args></command-args>"),
  claudeUser(2, 1, [
    text("<ide_opened_file>pear.ts</ide_opened_file>"),
    text("Count the pears"),
    { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
  ]),
  claudeBlock(3, 2, "m1", { type: "thinking", thinking: "Two files.", signature: "OPAQUE" }, 1),
  claudeBlock(4, 3, "m1", text("Reading both."), 2),
  claudeBlock(5, 4, "m1", claudeCall("a"), 3),
  claudeResult(6, 5, "a", "3 pears", { toolUseResult: { copy: "OPAQUE" } }),
  claudeBlock(7, 5, "m1", claudeCall("b", "Task", { prompt: "Count the shed", description: "Shed" }), 40),
  claudeRecord(8, 7, "progress", { data: { type: "hook_progress" } }),
  claudeUser(9, null, "Count the shed", { isSidechain: true }),
  claudeBlock(10, 9, "m2", text("4 pears"), 5, { isSidechain: true }),
  claudeResult(11, 7, "b", [text("4 pears")]),
  claudeBlock(12, 6, "m3", text("Seven.")),
  claudeRecord(13, 12, "system", { subtype: "turn_duration" }),
  claudeUser(14, 13, "And plums?"),
  claudeUser(15, 14, [text("[Request interrupted by user]")]),
  claudeUser(16, 13, "And apples?"),
  claudeBlock(17, 16, "m4", text("None.")),
  claudeRecord(18, null, "system", {
    subtype: "compact_boundary",
    logicalParentUuid: "gone",
    compactMetadata: { trigger: "auto" },
  }),
  claudeUser(19, 18, "We counted fruit.", { isCompactSummary: true }),
  claudeRecord(20, 19, "attachment", {
    attachment: { type: "queued_command", commandMode: "prompt", prompt: "Thanks" },
  }),
  claudeUser(
    21,
    20,
    "<command-message>plant</command-message><command-name>/plant</command-name><command-args>a fig</command-args>",
  ),
  claudeUser(22, 21, "Plant this: a fig", { isMeta: true }),
  { type: "ai-title", aiTitle: "Fruit count", sessionId: uuid(1) },
];

export const codexRecord = (type: string, payload: object) => ({ timestamp: at(1), type, payload });
export const codexMeta = (n: number, fields = {}) =>
  codexRecord("session_meta", { id: uuid(n), timestamp: at(0), cwd: "/orchard", model_provider: "openai", ...fields });
const item = (payload: object) => codexRecord("response_item", payload);
export const codexSays = (role: string, ...texts: string[]) =>
  item({ type: "message", role, content: texts.map((text) => ({ type: "input_text", text })) });
export function codexTokens(total: number, output: number) {
  const last_token_usage = { input_tokens: 100, cached_input_tokens: 60, output_tokens: output };
  return codexRecord("event_msg", {
    type: "token_count",
    info: { total_token_usage: { total_tokens: total }, last_token_usage },
  });
}

export const codex = [
  codexMeta(2),
  codexSays("developer", "<permissions instructions>Read only</permissions instructions>"),
  codexSays("user", "# Context from my IDE setup:\npear.ts\n## My request for Codex:\nCount the pears"),
  codexRecord("event_msg", { type: "user_message", message: "Count the pears" }),
  codexRecord("turn_context", { model: "gpt-x" }),
  item({ type: "reasoning", summary: [], encrypted_content: "OPAQUE" }),
  item({ type: "reasoning", summary: [{ type: "summary_text", text: "Two steps." }] }),
  codexSays("assistant", "Counting."),
  item({ type: "function_call", name: "spawn_agent", call_id: "a", arguments: "{not json" }),
  item({ type: "custom_tool_call", name: "apply_patch", call_id: "b", input: "*** Begin Patch" }),
  item({ type: "function_call_output", call_id: "a", output: JSON.stringify({ agent_id: uuid(3) }) }),
  item({
    type: "custom_tool_call_output",
    call_id: "b",
    output: '{"output":"No such file","metadata":{"exit_code":1}}',
  }),
  codexTokens(1, 30),
  codexTokens(1, 30),
  codexSays("user", "<subagent_notification>done</subagent_notification>"),
  codexSays("assistant", "Seven."),
  codexTokens(2, 4),
  codexSays("user", "And plums?"),
  codexRecord("event_msg", { type: "thread_rolled_back", num_turns: 1 }),
  codexRecord("compacted", { message: "", replacement_history: [codexSays("user", "Count the pears").payload] }),
  codexSays("user", "And apples?"),
];

export const piHeader = (n: number, fields = {}) => ({
  type: "session",
  version: 3,
  id: uuid(n),
  timestamp: at(0),
  cwd: "/orchard",
  ...fields,
});
export const piEntry = (n: number, parent: number | null, type: string, fields: object) => ({
  type,
  id: `0000000${n.toString(16)}`,
  parentId: parent === null ? null : `0000000${parent.toString(16)}`,
  timestamp: at(n),
  ...fields,
});
export const piUser = (n: number, parent: number | null, content: unknown) =>
  piEntry(n, parent, "message", { message: { role: "user", content } });
export function piReply(n: number, parent: number, ...content: object[]) {
  const usage = { input: 10, output: 5, cacheRead: 100, cacheWrite: 1, cost: { total: 0.25 } };
  return piEntry(n, parent, "message", {
    message: { role: "assistant", content, provider: "anthropic", model: "claude-x", usage },
  });
}

export const pi = [
  piHeader(4),
  piUser(1, null, "Count the pears"),
  piReply(
    2,
    1,
    { type: "thinking", thinking: "Look.", thinkingSignature: "OPAQUE" },
    { type: "toolCall", id: "a|OPAQUE", name: "read", arguments: { path: "p" } },
  ),
  piEntry(3, 2, "message", {
    message: {
      role: "toolResult",
      toolCallId: "a|OPAQUE",
      content: [text("7"), { type: "image", data: PNG, mimeType: "image/png" }],
    },
  }),
  piReply(4, 3, text("Seven.")),
  piUser(5, 4, "And plums?"),
  piEntry(6, 4, "model_change", { provider: "openai", modelId: "gpt-x" }),
  piUser(7, 6, "And apples?"),
  piEntry(8, 7, "compaction", { summary: "We counted pears.", firstKeptEntryId: "00000006" }),
  piEntry(9, 8, "message", { message: { role: "bashExecution", command: "ls", output: "figs", exitCode: 0 } }),
  piEntry(10, 9, "session_info", { name: "Fruit count" }),
];

const kwardId = (n: number) => String(n).repeat(32);
const kwardEntry = (n: number, parent: number, message: object, type = "message") => ({
  type,
  id: kwardId(n),
  parentId: parent ? kwardId(parent) : undefined,
  timestamp: at(n),
  message,
});
export const kward = [
  piHeader(5, { version: 2, provider: "openai", model: "gpt-x" }),
  { type: "system_prompt", content: "You are Kward.", hash: "h" },
  kwardEntry(1, 0, { role: "user", content: "Count these: pears", display_content: "/count pears" }),
  kwardEntry(2, 1, {
    role: "assistant",
    content: null,
    toolCalls: [{ id: "a", function: { name: "read_file", arguments: { path: "p" } } }],
  }),
  kwardEntry(3, 2, { role: "tool", toolCallId: "a", content: "7" }),
  kwardEntry(4, 3, { role: "assistant", content: "Seven." }),
  kwardEntry(
    5,
    4,
    { role: "compactionSummary", summary: "We counted.", first_kept_entry_id: "message:3" },
    "compaction",
  ),
  kwardEntry(6, 0, { role: "user", content: "Start again" }),
  { type: "leaf", targetId: kwardId(5) },
  { type: "session_info", name: "Fruit count" },
  kwardEntry(7, 5, { role: "user", content: "Thanks" }),
];

const openCodeMessage = (n: number, role: string, parts: object[], info = {}) => ({
  info: { id: `msg_${n}`, role, time: { created: START + n }, ...info },
  parts,
});
const spent = {
  providerID: "openai",
  modelID: "gpt-x",
  finish: "stop",
  cost: 0.5,
  tokens: { input: 10, output: 5, reasoning: 2, cache: { read: 100, write: 1 } },
};
export const opencode = {
  info: { id: "ses_1", title: "Fruit count", directory: "/orchard", version: "1.4.3", revert: { messageID: "msg_5" } },
  messages: [
    openCodeMessage(
      1,
      "user",
      [
        text("Count the pears"),
        { ...text("Called the Read tool"), synthetic: true },
        { type: "file", mime: "image/png", url: `data:image/png;base64,${PNG}` },
      ],
      { summary: { diffs: ["OPAQUE"] } },
    ),
    openCodeMessage(
      2,
      "assistant",
      [
        { type: "reasoning", text: "Delegate." },
        {
          type: "tool",
          callID: "a",
          tool: "task",
          state: { status: "completed", input: {}, output: "7", metadata: { sessionId: "ses_2" } },
        },
        {
          type: "tool",
          callID: "b",
          tool: "bash",
          state: { status: "completed", input: {}, output: "no", metadata: { exit: 1 } },
        },
        { type: "tool", callID: "c", tool: "bash", state: { status: "running", input: {} } },
        { type: "step-finish", ...spent },
      ],
      spent,
    ),
    openCodeMessage(3, "user", [{ type: "compaction", auto: true }]),
    openCodeMessage(4, "assistant", [text("We counted.")], { ...spent, summary: true }),
    openCodeMessage(5, "user", [text("And plums?")]),
  ],
};

export const opencode2 = {
  info: { id: "ses_2", parentID: "ses_1", location: { directory: "/orchard" } },
  messages: [
    { id: "m1", type: "user", text: "Count the shed", time: { created: START } },
    { id: "m2", type: "model-switched", model: { providerID: "openai", id: "gpt-x" } },
    {
      id: "m3",
      type: "assistant",
      model: { providerID: "openai", id: "gpt-x" },
      content: [
        text("Looking."),
        { type: "tool", id: "a", name: "read", state: { status: "completed", input: {}, content: [text("4")] } },
      ],
    },
    { id: "m4", type: "synthetic", text: "Go on." },
  ],
};

const geminiSays = (n: number, type: string, content: unknown, fields = {}) => ({
  id: `g${n}`,
  timestamp: at(n),
  type,
  content,
  ...fields,
});
const geminiCall = (output: string) => ({
  id: "a",
  name: "read_file",
  args: {},
  status: "success",
  result: [{ functionResponse: { response: { output } } }],
});
const geminiAsks = geminiSays(1, "user", [
  { text: "Count @pears" },
  { text: "\n--- Content from referenced files ---" },
  { text: "pear" },
]);
const geminiCalls = (output: string) =>
  geminiSays(2, "gemini", "", {
    model: "gemini-x",
    thoughts: [{ subject: "Plan", description: "Read." }],
    tokens: { input: 100, cached: 60, output: 5, thoughts: 2 },
    toolCalls: [geminiCall(output)],
  });
export const gemini = [
  { sessionId: uuid(6), projectHash: "h", startTime: at(0), kind: "main" },
  geminiAsks,
  geminiSays(2, "gemini", "", { model: "gemini-x", thoughts: [{ subject: "Plan", description: "Read." }] }),
  geminiCalls("7"),
  {
    $set: { messages: [geminiAsks, geminiCalls("OPAQUE"), geminiSays(9, "user", [{ functionResponse: { id: "a" } }])] },
  },
  geminiSays(3, "user", "And plums?"),
  { $rewindTo: "g3" },
  geminiSays(4, "user", "And apples?"),
  {
    $set: {
      summary: "Fruit count",
      messages: [
        geminiSays(5, "user", "<state_snapshot>pears</state_snapshot>"),
        geminiSays(6, "gemini", "Got it. Thanks for the additional context!"),
        geminiSays(4, "user", "And apples?"),
      ],
    },
  },
  geminiSays(7, "gemini", "None."),
];

export function chatGptOf(
  id: string,
  current: number,
  nodes: [parent: number, role: string, content: object, fields?: object][],
) {
  const mapping = nodes.map(([parent, role, content, fields], index) => {
    const message = {
      author: { role },
      create_time: START / 1000 + index,
      content,
      metadata: { model_slug: "gpt-x" },
      ...fields,
    };
    return [`n${index + 1}`, { parent: `n${parent}`, message }] as const;
  });
  const root = ["n0", { parent: null, message: null }] as const;
  return {
    id,
    title: "Fruit count",
    create_time: START / 1000,
    current_node: `n${current}`,
    mapping: Object.fromEntries([root, ...mapping].reverse()),
  };
}
export const parts = (...parts: unknown[]) => ({ content_type: "text", parts });
const cite = "\ue200cite\ue202turn0search0\ue201";
export const chatgpt = chatGptOf("c1", 8, [
  [0, "system", parts("")],
  [1, "user", { content_type: "user_editable_context", user_instructions: "Be brief." }],
  [
    2,
    "user",
    parts({ content_type: "image_asset_pointer", asset_pointer: "sediment://file_0abc" }, "<b>Count</b> the pears"),
  ],
  [3, "assistant", { content_type: "thoughts", thoughts: [{ summary: "Plan", content: "Search." }] }],
  [4, "assistant", { content_type: "code", text: 'search("pears")' }, { recipient: "web.run" }],
  [5, "tool", { content_type: "tether_quote", text: "3" }],
  [6, "tool", { content_type: "tether_quote", text: "4" }],
  [
    7,
    "assistant",
    parts(`Seven. ${cite}`),
    { metadata: { content_references: [{ matched_text: cite, alt: "([Pears](https://example.org))" }] } },
  ],
  [3, "assistant", parts("No idea.")],
]);

export const qckfx = {
  createdAt: at(0),
  cwd: "/orchard",
  messages: [
    { role: "user", content: "Count the pears" },
    { role: "assistant", content: [claudeCall("a")] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: '{"ok":true}' }] },
    { role: "assistant", content: [text("Seven.")] },
  ],
};

export const openai = [
  { role: "system", content: "Be brief." },
  {
    role: "user",
    content: [text("Count the pears"), { type: "image_url", image_url: { url: `data:image/png;base64,${PNG}` } }],
  },
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "a", type: "function", function: { name: "count", arguments: "{}" } }],
  },
  { role: "tool", tool_call_id: "a", content: "3" },
  { role: "assistant", content: null, function_call: { name: "recount", arguments: "{}" } },
  { role: "function", name: "recount", content: "7" },
  { role: "assistant", content: "Seven." },
];

export const lineSamples = { claude, codex, pi, kward, gemini };
export const documentSamples = { opencode, opencode2, chatgpt: [chatgpt], qckfx, openai };
export const sampleFiles: Record<string, string> = Object.fromEntries([
  ...Object.entries(lineSamples).map(([name, records]) => [`${name}.jsonl`, jsonl(records)]),
  ...Object.entries(documentSamples).map(([name, value]) => [`${name}.json`, JSON.stringify(value, null, 2)]),
]);
