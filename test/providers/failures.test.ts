import { describe, expect, test } from "vitest";
import { describeError } from "../../src/core/errors.ts";
import { type MockReplyOptions, startMockModel } from "../support/mock-model.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { chatChunk } from "../support/mock-model-wire.ts";
import { APIS, connect, HELLO, IMAGE, KEY, modelAt } from "./connect.ts";

const busy = { status: 503, error: "Overloaded", headers: { "retry-after": "0" } };

describe.each(APIS)("%s", (api) => {
  test.each([true, "reset"] as const)(
    "a cut stream (%s) is an error that keeps the text and runs no call",
    async (cut) => {
      const { ask } = await connect([{ text: "Half", toolCalls: [{ name: "read", arguments: {} }], cut }], { api });
      const reply = await ask();
      expect(reply).toMatchObject({ text: "Half", toolCalls: [], stop: "error" });
      expect(reply.error?.message).toMatch(/cut off/);
    },
  );

  test("a failure in mid-stream is retried, with a notice that voids what came", async () => {
    const { ask, events } = await connect([{ text: "Half", cut: true }, "Whole"], { api, retries: 1 });
    expect(await ask()).toMatchObject({ text: "Whole", stop: "done" });
    expect(events).toMatchObject([{ delta: "Half" }, { type: "retry", attempt: 2, attempts: 2 }, { delta: "Whole" }]);
  });

  test.each([{ text: "Half", hang: true }, { delayMs: 60_000 }])("silence times out: %o", async (reply) => {
    const { ask } = await connect([reply], { api, idleTimeoutSeconds: 0.3 });
    expect(describeError((await ask()).error)).toMatch(/sent nothing for 0.3 s.*idleTimeoutSeconds/);
  });

  test("an error inside the stream is reported", async () => {
    const error = { code: "server_error", message: "It broke" };
    const events = [api === "chat" ? { error } : { type: "response.failed", response: { error } }];
    const { ask } = await connect([{ events }], { api });
    expect((await ask()).error?.message).toBe("test failed: It broke");
  });
});

describe("retries", () => {
  test("back off, and end with the last error", async () => {
    const { ask, events, mock } = await connect(() => ({ status: 500, error: "Oops" }), { retries: 2 });
    expect((await ask()).error?.message).toBe("test failed with status 500: Oops");
    expect(mock.requests).toHaveLength(3);
    expect(events.map((event: any) => Math.ceil(event.delayMs / 500))).toEqual([1, 2]);
  });

  test.each([
    [{ headers: { "retry-after": "90" } }, 90_000],
    [{ headers: { "retry-after-ms": "60500", "retry-after": "61" } }, 60_500],
    [{ headers: { "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" } }, 0],
    [{ body: [{ error: { message: "Slow", details: [{ retryDelay: "37s" }] } }] }, 37_000],
  ])("wait as long as the server asks, and can be cancelled meanwhile: %j", async (reply, delayMs) => {
    const { ask, events, stop, mock } = await connect([{ status: 429, ...reply }], { retries: 3 });
    expect((await ask(HELLO, () => setImmediate(stop) && delayMs === 0 && stop())).stop).toBe("interrupted");
    expect(events).toMatchObject([{ type: "retry", delayMs }]);
    expect(mock.requests).toHaveLength(1);
  });

  test("are made by default", async () => {
    const { ask } = await connect([busy, busy, "Back"], { retries: undefined });
    expect((await ask()).text).toBe("Back");
  });

  test("a time-out longer than a timer can hold does not fire at once", async () => {
    const { ask } = await connect([{ text: "Late", delayMs: 50 }], { idleTimeoutSeconds: 1e9 });
    expect((await ask()).text).toBe("Late");
  });
});

test.each<[MockReplyOptions, RegExp]>([
  [{ status: 401, error: `Bad key ${KEY}` }, /^test refused the API key: Bad key \[key\]\. Set providers.test.apiKey/],
  [{ status: 400, body: [{ error: { message: "API key not valid." } }] }, /refused the API key: API key not valid/],
  [{ status: 429, error: { code: "insufficient_quota", message: "Pay" } }, /out of credit: Pay/],
  [{ status: 429, error: "Daily limit", headers: { "retry-after": "3600" } }, /limiting requests: Daily limit/],
  [{ status: 404, error: 'model "m" not found, try pulling it first' }, /^There is no model test\/m: .*pulling/],
  [{ status: 404, body: "404 page not found" }, /answered 404: 404 page not found.*base URL/],
  [{ status: 400, body: { object: "error", message: "Flat\n\x1b[2Jbody" } }, /refused the request: Flat ␛\[2Jbody/],
  [{ status: 422, body: { detail: [{ msg: "Odd field" }] } }, /refused the request: .*Odd field/],
  [{ status: 403, body: "<html><title>Blocked</title><p>Long page</html>" }, /denied access: Blocked\. /],
  [{ body: "<html>Welcome</html>" }, /does not answer as a model server/],
  [{ events: [chatChunk({ content: "No" }, "content_filter")] }, /content filter/],
])("one clear line, and no retry, for %j", async (reply, line) => {
  const { ask, events } = await connect([reply], { retries: 3 });
  const { stop, error } = await ask();
  expect([stop, error?.code]).toEqual(["error", "model"]);
  expect(describeError(error)).toMatch(line);
  expect(describeError(error)).not.toContain("\n");
  expect(events.filter(({ type }) => type === "retry")).toEqual([]);
});

test("a server that is down is reported at once", async () => {
  const mock = await startMockModel([]);
  await mock.close();
  const { ask, events } = modelAt(mock.url, { retries: 3 });
  expect((await ask()).error?.message).toBe(`Nothing is listening at ${mock.url}`);
  expect(events).toEqual([]);
});

test("a server that goes down after answering is waited for", async () => {
  const { ask, events, mock } = await connect(["Hi"], { retries: 1 });
  await ask();
  await mock.close();
  expect((await ask()).stop).toBe("error");
  expect(events.at(-1)).toMatchObject({ type: "retry", reason: `Nothing is listening at ${mock.url}` });
});

test("[DONE] alone does not finish a reply, and a broken event is an error", async () => {
  const half = chatChunk({ content: "Half" });
  const { ask } = await connect([
    { events: [half, "data: [DONE]\n\n"] },
    { events: [half, 'data: {"cho'] },
    { events: [half, "data: {\n\n"] },
  ]);
  for (const line of [/cut off/, /cut off/, /not JSON/]) expect((await ask()).error?.message).toMatch(line);
});

test.each([{ cut: "reset" as const }, { hang: true }])("a finished reply survives %o after its end", async (end) => {
  const { ask } = await connect([{ events: [chatChunk({ content: "All" }, "stop")], ...end }]);
  expect(await ask()).toMatchObject({ text: "All", stop: "done" });
});

test.each<[string, MockReplyOptions, number?]>([
  ["OpenAI", { error: { code: "context_length_exceeded", message: "Too much." } }],
  [
    "Responses",
    { events: [{ type: "error", error: { message: "Your input exceeds the context window of this model." } }] },
  ],
  ["Anthropic", { error: "prompt is too long: 210000 tokens > 200000 maximum" }, 200_000],
  ["Gemini", { error: "The input token count (9000) exceeds the maximum number of tokens allowed (8000)." }, 8000],
  [
    "vLLM",
    { status: 400, body: { object: "error", message: "This model's maximum context length is 4096 tokens." } },
    4096,
  ],
  ["llama.cpp", { error: { type: "exceed_context_size_error", message: "Too much.", n_ctx: 2048 } }, 2048],
  ["LM Studio", { body: { error: "The model is loaded with context length of only 4096 tokens." } }, 4096],
])("overflow is recognised as %s reports it", async (_, reply, window) => {
  const { ask, model } = await connect([reply], { retries: 3 });
  expect((await ask()).error?.code).toBe("context-overflow");
  expect(await model.contextWindow()).toBe(window);
});

describe("what a server refuses is left out from then on", () => {
  test.each([
    ["chat", "stream_options", "Unrecognized request argument supplied: stream_options"],
    ["responses", "reasoning", "Your organization must be verified to generate reasoning summaries."],
    ["responses", "include", "Encrypted content is not supported with this model."],
    ["responses", "prompt_cache_key", "Unknown parameter: 'prompt_cache_key'."],
  ] as const)("%s: %s", async (api, field, error) => {
    const { ask, mock } = await connect(({ body }) => (field in body ? { error } : "Fine"), { api });
    expect([(await ask()).text, (await ask()).text]).toEqual(["Fine", "Fine"]);
    expect(mock.requests).toHaveLength(3);
  });

  test.each([
    { status: 500, error: "image input is not supported" },
    { status: 404, error: "No endpoints found that support image input" },
    { error: "The image data you provided does not represent a valid image." },
  ])("images, with a notice, though not later ones: %j", async (refusal) => {
    const { ask, events, mock } = await connect([refusal, "Blind", "Seen"]);
    expect((await ask([{ role: "user", text: "Look", images: [IMAGE] }])).text).toBe("Blind");
    expect(events[0]).toMatchObject({ type: "retry", reason: expect.stringMatching(/^Leaving out the images/) });
    await ask([{ role: "user", text: "Look", images: [IMAGE, { ...IMAGE, name: "b.png" }] }]);
    expect(mock.requests.map(({ messages }) => messages[0]!.images?.length)).toEqual([1, undefined, 1]);
  });

  test("a complaint that persists ends as an error", async () => {
    const { ask, mock } = await connect(() => ({ error: "Bad stream_options" }));
    expect((await ask()).stop).toBe("error");
    expect(mock.requests).toHaveLength(2);
  });
});

describe("redirects", () => {
  test("to another server are not followed", async () => {
    const other = await mockModel([]);
    const { ask } = await connect([{ status: 307, headers: { location: `${other.url}/chat/completions` } }]);
    expect((await ask()).error?.message).toContain(`redirects to ${other.url}`);
    expect(other.requests).toEqual([]);
  });

  test("within the server are followed, but not for ever", async () => {
    const moved = { status: 308, headers: { location: "/v1/chat/completions?new" } };
    const { ask } = await connect([moved, ({ path }) => path, ...Array(6).fill(moved)]);
    expect((await ask()).text).toBe("/v1/chat/completions?new");
    expect((await ask()).error?.message).toMatch(/redirects/);
  });
});
