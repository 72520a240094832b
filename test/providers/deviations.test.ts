// How real servers differ from OpenAI's Chat Completions, and what Responses wants sent back.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { mockModel } from "../support/mock-model-fixture.ts";
import { sealReasoning } from "../support/mock-model-rules.ts";
import { chatChunk, DONE } from "../support/mock-model-wire.ts";
import { after, connect, HELLO, modelAt } from "./connect.ts";

const streamOf = (deltas: object[], ...rest: unknown[]) => ({
  events: [...deltas.map((delta) => chatChunk(delta)), chatChunk({}, "stop"), ...rest, DONE],
});
const piece = (fields: object, name: string | undefined, json: unknown) => ({
  tool_calls: [{ ...fields, function: { name, arguments: json } }],
});
const [A, B] = ['{"path":"a"}', '{"path":"b"}'];
const foreign = after({ text: "", toolCalls: [{ id: "x", name: "read", arguments: A }] });

test.each([
  ["no index (Gemini)", [piece({ id: "a" }, "read", A), piece({ id: "b" }, "read", B)]],
  ["no index and no id", [piece({}, "read", A), piece({ id: "" }, "read", B)]],
  ["index 0 for all (Ollama)", [piece({ index: 0, id: "a" }, "read", A), piece({ index: 0, id: "b" }, "read", B)]],
  ["arguments as an object", [piece({ index: 0 }, "read", { path: "a" }), piece({ index: 1 }, "read", { path: "b" })]],
  [
    "interleaved pieces that repeat id and name",
    [
      piece({ index: 1, id: "a" }, "read", '{"path"'),
      piece({ index: 2, id: "b" }, "read", '{"path"'),
      piece({ index: 1, id: "a" }, "read", ':"a"}'),
      piece({ index: 2 }, undefined, ':"b"}'),
      piece({ index: 1, id: "a" }, "read", ""),
    ],
  ],
])('calls that end with "stop" are told apart with %s', async (_, deltas) => {
  const { ask } = await connect([streamOf(deltas)]);
  const { stop, toolCalls } = await ask();
  expect([stop, ...toolCalls.map((call) => call.name + call.arguments)]).toEqual(["tools", `read${A}`, `read${B}`]);
  expect(new Set(toolCalls.map(({ id }) => id || undefined)).size).toBe(2);
});

test("Gemini gets its thought signatures back, and the documented stand-in for another model's calls", async () => {
  const extra_content = { google: { thought_signature: "sig" } };
  const usage = { choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 115 } };
  const first = streamOf([piece({ id: "a", extra_content }, "read", A), piece({ id: "b" }, "read", B)], usage);
  const { ask, mock } = await connect([first, "Ok", "Ok"], { provider: "gemini" });
  const reply = await ask();
  expect(reply.usage).toEqual({ input: 10, output: 105 });
  await ask(after(reply));
  await ask(foreign);
  const sent = mock.requests.slice(1).map(({ body }) => body.messages[2].tool_calls.map((c: any) => c.extra_content));
  expect(sent).toEqual([
    [extra_content, undefined],
    [{ google: { thought_signature: "skip_thought_signature_validator" } }],
  ]);
});

test("DeepSeek always gets reasoning_content", async () => {
  const first = { reasoning: "Let me see", toolCalls: [{ name: "read", arguments: A }] };
  const { ask, mock } = await connect([first, "Ok", "Ok"], { provider: "deepseek" });
  await ask(after(await ask()));
  await ask(foreign);
  expect(mock.requests.slice(1).map(({ body }) => body.messages[2].reasoning_content)).toEqual(["Let me see", ""]);
});

test("vLLM's reasoning goes back in the field that it came in", async () => {
  const { ask, mock } = await connect([streamOf([{ reasoning: "Hm" }, { reasoning: "m" }, { content: "Hi" }]), "Ok"]);
  await ask(after(await ask()));
  expect(mock.requests[1]!.body.messages[2]).toEqual({ role: "assistant", content: "Hi", reasoning: "Hmm" });
});

test("a server that answers with one document instead of a stream is understood", async () => {
  const { ask } = await connect([{ body: { choices: [{ message: { content: "Whole" }, finish_reason: "stop" }] } }]);
  expect(await ask()).toMatchObject({ text: "Whole", stop: "done" });
});

describe("OpenRouter", () => {
  const provider = "openrouter";

  test("comments are skipped, reasoning_details go back whole, and the billed cost is taken", async () => {
    const text = (fields: object) => ({ type: "reasoning.text", index: 0, ...fields });
    const sealed = { type: "reasoning.encrypted", data: "xyz", index: 1 };
    const { events } = streamOf(
      [
        { reasoning: "Le", reasoning_details: [text({ text: "Le" })] },
        { reasoning: "t's", reasoning_details: [text({ text: "t's" })] },
        { reasoning_details: [text({ signature: "sig" }), sealed] },
        { content: "Hi" },
      ],
      { choices: [], usage: { prompt_tokens: 1, completion_tokens: 1, cost: 0.25 } },
    );
    const { ask, mock } = await connect([{ events: [": OPENROUTER PROCESSING\n\n", ...events] }, "Ok"], { provider });
    const reply = await ask();
    expect(reply).toMatchObject({ text: "Hi", reasoning: { text: "Let's" }, cost: 0.25 });
    await ask(after(reply));
    expect(mock.requests[1]!.body.messages[2].reasoning_details).toEqual([
      text({ text: "Let's", signature: "sig" }),
      sealed,
    ]);
  });

  test("an error inside a 200 is an error", async () => {
    const error = { code: 502, message: "Provider returned error", metadata: { raw: "Upstream is down" } };
    const inChoice = { choices: [{ delta: {}, finish_reason: "error", error }] };
    const { ask } = await connect([{ body: { error } }, { events: [{ error }] }, { events: [inChoice] }], { provider });
    for (let i = 0; i < 3; i++) expect((await ask()).error?.message).toMatch(/status 502: .*Upstream is down/);
  });

  test.each([
    [provider, "anthropic/claude-sonnet-4.5", { type: "ephemeral" }, "s1"],
    [provider, "openai/gpt-5", undefined, "s1"],
    ["test", "anthropic/claude-sonnet-4.5", undefined, undefined],
  ])("cache hints for %s/%s", async (provider, id, control, key) => {
    const { ask, mock } = await connect(["Ok"], { provider, id });
    await ask();
    expect([mock.requests[0]!.body.cache_control, mock.requests[0]!.body.prompt_cache_key]).toEqual([control, key]);
  });
});

describe("local servers", () => {
  /** The mock, with one page of the server's own API beside it. */
  async function withPage(mockUrl: string, path: string, page: () => object) {
    const server = createServer((incoming, response) => {
      if (incoming.url === path) return void response.end(JSON.stringify(page()));
      const onward = request(new URL(incoming.url!, mockUrl), { method: incoming.method });
      incoming.pipe(onward).on("response", (answer) => answer.pipe(response));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    return `http://127.0.0.1:${(server.address() as any).port}/v1`;
  }

  test.each([
    ["ollama", "/api/ps", { models: [{ name: "m:latest", context_length: 4096 }] }],
    ["lmstudio", "/api/v0/models", { data: [{ id: "m", loaded_context_length: 4096 }] }],
    ["llamacpp", "/props", { default_generation_settings: { n_ctx: 4096 } }],
  ])("%s is asked for the window that the model was loaded with", async (provider, path, page) => {
    const { url } = await mockModel([]);
    expect(await modelAt(await withPage(url, path, () => page), { provider }).model.contextWindow()).toBe(4096);
    expect(await modelAt(url, { provider }).model.contextWindow()).toBeUndefined();
  });

  test("Ollama's silent truncation is an overflow, also when the model was not loaded before", async () => {
    const mock = await mockModel(() => "An answer to half the question");
    const loaded = () => ({ models: mock.requests.length ? [{ name: "m", context_length: 100 }] : [] });
    const { ask, events } = modelAt(await withPage(mock.url, "/api/ps", loaded), { provider: "ollama" });
    for (let i = 0; i < 2; i++) {
      const { error } = await ask([{ role: "user", text: "word ".repeat(200) }]);
      expect(error).toMatchObject({ code: "context-overflow", hint: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") });
    }
    expect([mock.requests.length, events]).toEqual([1, []]);
    expect((await ask()).stop).toBe("done");
  });

  test("LM Studio's empty stream is an overflow", async () => {
    const { ask } = await connect([{ events: [] }], { provider: "lmstudio" });
    expect((await ask()).error?.code).toBe("context-overflow");
  });
});

describe("Responses", () => {
  const api = "responses";
  const said = (id: string, phase: string, text: string) => ({
    type: "message",
    id,
    role: "assistant",
    status: "completed",
    phase,
    content: [{ type: "output_text", text, annotations: [] }],
  });
  const thought = (id: string) => ({ type: "reasoning", id, summary: [], encrypted_content: sealReasoning("m", "") });
  const output = [
    thought("rs_1"),
    said("msg_1", "commentary", "Looking."),
    thought("rs_2"),
    { type: "function_call", id: "fc_1", call_id: "a", name: "read", arguments: A },
    said("msg_2", "final_answer", "Found."),
  ];
  const completed = { events: [{ type: "response.completed", response: { status: "completed", output } }] };

  test("items go back in order, with their phase", async () => {
    const { ask, mock } = await connect([completed, "Ok"], { api });
    const reply = await ask();
    expect(reply.text).toBe("Looking.\n\nFound.");
    await ask(after(reply));
    expect(mock.requests[1]!.body.input.slice(1, -1)).toEqual(output);
  });

  test("reasoning stays behind when what followed it has changed", async () => {
    const { ask, mock } = await connect([completed, "Ok"], { api });
    await ask(after({ ...(await ask()), toolCalls: [] }));
    expect(mock.requests[1]!.body.input.slice(1, -1)).toEqual([{ role: "assistant", content: "Looking.\n\nFound." }]);
  });

  test("reasoning that the server cannot decrypt is dropped, and later reasoning is not", async () => {
    const stale = { error: { code: "invalid_encrypted_content", message: "Could not be verified." } };
    const script = [{ text: "One", reasoning: "Old" }, stale, { text: "Two", reasoning: "New" }, "Three"];
    const { ask, mock } = await connect(script, { api });
    const history = after(await ask());
    await ask([...history, ...after(await ask(history)).slice(HELLO.length)]);
    const sent = mock.requests.map(({ messages }) => messages.flatMap(({ reasoning }) => reasoning ?? []));
    expect(sent).toEqual([[], ["Old"], [], ["New"]]);
  });
});
