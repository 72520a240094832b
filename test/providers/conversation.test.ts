import { LLMock } from "@copilotkit/aimock";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { APIS, after, connect, HELLO, IMAGE, modelAt } from "./connect.ts";

const calls = ["a", "b"].map((path) => ({ name: "read", arguments: { path } }));

describe.each(APIS)("%s", (api) => {
  test("streams text and reasoning, and reports usage", async () => {
    const usage = { input: 100, output: 7, cached: 60 };
    const { ask, events, mock } = await connect([{ text: "Hi there", reasoning: "Easy", usage }], { api });
    expect(await ask()).toMatchObject({ text: "Hi there", reasoning: { text: "Easy" }, usage, stop: "done" });
    expect(events).toEqual([
      { type: "reasoning", delta: "Ea" },
      { type: "reasoning", delta: "sy" },
      { type: "text", delta: "Hi" },
      { type: "text", delta: " there" },
    ]);
    expect(mock.requests).toMatchObject([{ api, system: "Be brief.", prompt: "Hello", tools: ["read"] }]);
  });

  test("carries calls, results and reasoning into the next request, and leaves its prefix alone", async () => {
    const { ask, mock } = await connect([{ text: "Looking", reasoning: "Two", toolCalls: calls }, "Done"], { api });
    const reply = await ask();
    const toolCalls = [
      { id: "call_1", name: "read", arguments: '{"path":"a"}' },
      { id: "call_2", name: "read", arguments: '{"path":"b"}' },
    ];
    expect(reply).toMatchObject({ stop: "tools", toolCalls });
    expect((await ask(after(reply))).text).toBe("Done");
    expect(mock.requests[1]!.messages.slice(1)).toEqual([
      { role: "assistant", text: "Looking", reasoning: "Two", toolCalls },
      { role: "tool", callId: "call_1", text: "result" },
      { role: "tool", callId: "call_2", text: "result" },
    ]);
    const [first, second] = mock.requests.map(({ body }) => JSON.stringify(body));
    expect(second!.slice(0, first!.length - 2)).toBe(first!.slice(0, -2));
  });

  test("sends the images of prompts and of tool results", async () => {
    const { ask, mock } = await connect([{ toolCalls: calls }, "Seen"], { api });
    const [prompt, assistant, first, second] = after(await ask()) as any[];
    await ask([{ ...prompt, images: [IMAGE] }, assistant, { ...first, images: [IMAGE] }, second]);
    const shown = mock.requests[1]!.messages.filter(({ images }) => images);
    expect(shown.map(({ role }) => role)).toEqual(["user", api === "chat" ? "user" : "tool"]);
    expect(shown.flatMap(({ images }) => images)).toEqual(Array(2).fill("data:image/png;base64,AQID"));
  });

  test.each([
    [{ images: false }, IMAGE],
    [{}, { ...IMAGE, mime: "image/bmp" }],
  ])("names an image that the model cannot view", async (settings, image) => {
    const { ask, mock } = await connect(["Ok"], { api, settings });
    await ask([{ role: "user", text: "Look", images: [image] }]);
    expect(mock.requests[0]!.messages).toEqual([{ role: "user", text: expect.stringMatching(/^Look\n.*a\.png/) }]);
  });

  test("any text arrives unchanged in both directions", async () => {
    const { ask } = await connect(({ prompt }) => prompt, { api });
    const unit = fc.oneof(fc.constantFrom("\r", "\n\n", "data: [DONE]", "\u2028"), fc.string({ unit: "binary" }));
    await fc.assert(
      fc.asyncProperty(fc.string({ unit }), async (tail) => {
        expect((await ask([{ role: "user", text: `x${tail}` }])).text).toBe(`x${tail}`);
      }),
      { seed: 1, numRuns: 30 },
    );
    expect((await ask([{ role: "user", text: "half \ud83d" }])).text).toBe("half \ufffd");
  });

  test("usage that was not reported is absent, and so is its cost", async () => {
    const { ask } = await connect([{ text: "Hi", usage: null }], { api, settings: { price: { input: 1, output: 1 } } });
    expect(await ask()).toEqual({ text: "Hi", toolCalls: [], stop: "done" });
  });

  test("calls from a reply that reached the output limit do not run", async () => {
    const settings = { maxOutputTokens: 5, reasoningEffort: "low" };
    const { ask, mock } = await connect([{ text: "So", toolCalls: calls, length: true }], { api, settings });
    expect(await ask()).toMatchObject({ text: "So", toolCalls: [], stop: "length" });
    expect(mock.requests[0]!.body).toMatchObject(
      api === "chat"
        ? { max_tokens: 5, reasoning_effort: "low" }
        : { max_output_tokens: 5, reasoning: { effort: "low" } },
    );
  });

  test("cancelling keeps what came, but no call and nothing to replay", async () => {
    const { ask, stop } = await connect([{ reasoning: "Hm", text: "Part", toolCalls: calls, hang: true }], { api });
    const reply = await ask(HELLO, ({ type }) => type === "text" && stop());
    expect(reply).toEqual({ text: "Part", reasoning: { text: "Hm" }, toolCalls: [], stop: "interrupted" });
  });

  test("cancelling works before the request and before the first byte", async () => {
    const { ask, stop, mock } = await connect(
      () => {
        stop();
        return { hang: true, delayMs: 60_000 };
      },
      { api },
    );
    expect([(await ask()).stop, (await ask()).stop]).toEqual(["interrupted", "interrupted"]);
    expect(mock.requests).toHaveLength(1);
  });

  test("a turn with tools works against aimock", async () => {
    const aimock = new LLMock({ port: 0, host: "127.0.0.1" });
    aimock.on({ hasToolResult: true }, { content: "It says hello.", reasoning: "Just repeat it." });
    aimock.onMessage("Hello", {
      toolCalls: calls.map((call) => ({ ...call, arguments: JSON.stringify(call.arguments) })),
    });
    const { ask } = modelAt(`${await aimock.start()}/v1`, { api, id: "gpt-5" });
    onTestFinished(() => aimock.stop());
    const reply = await ask();
    expect(reply.toolCalls.map((call) => JSON.parse(call.arguments).path)).toEqual(["a", "b"]);
    expect(await ask(after(reply))).toMatchObject({
      text: "It says hello.",
      reasoning: { text: "Just repeat it." },
      stop: "done",
    });
  });
});
