import { describe, expect, onTestFinished, test, vi } from "vitest";
import { resolveEndpoint } from "../../src/providers/endpoint.ts";
import { configuredKeys, listModels, openModel, PRESETS } from "../../src/providers/index.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { connect, HELLO } from "./connect.ts";

const KEYS = Object.fromEntries(PRESETS.map(({ id, keyVariable }) => [keyVariable, `key-of-${id}`]));
const ask = (...model: Parameters<typeof openModel>) =>
  openModel(...model).respond({ system: "", messages: HELLO, tools: [] }, new AbortController().signal);

describe("names", () => {
  test.each([
    ["gpt-5", {}, "openai/gpt-5"],
    [" OpenRouter/meta-llama/x ", {}, "openrouter/meta-llama/x"],
    ["meta-llama/x", { OPENAI_BASE_URL: "http://server.invalid/v1" }, "openai/meta-llama/x"],
    ["/models/x.gguf", { OPENAI_BASE_URL: "http://server.invalid/v1" }, "openai//models/x.gguf"],
  ])("%s", (name, env, full) => {
    expect(openModel(name, {}, { ...KEYS, ...env }).name).toBe(full);
    expect(openModel(full, {}, { ...KEYS, ...env }).name).toBe(full);
  });

  test.each([
    ["opnai/x", {}, /no provider "opnai"/],
    ["constructor/x", {}, /no provider/],
    ["openai/", {}, /names no model/],
    ["", {}, /names no model/],
    ["offline/gpt", {}, /no model/],
    ["gpt-5", { OPENAI_API_KEY: " " }, /no API key for openai/],
    ["gemini/x", { OPENAI_API_KEY: "k" }, /no API key for gemini/],
    ["gpt-5", { OPENAI_API_KEY: "sk-…" }, /character/],
    ["x", { OPENAI_BASE_URL: "localhost:8000" }, /not an http/],
  ])("%j is refused", (name, env, message) => {
    const error = { code: "config", message: expect.stringMatching(message), hint: expect.any(String) };
    expect(() => openModel(name, {}, env)).toThrow(expect.objectContaining(error));
  });

  test("offline/echo says that it is no model", async () => {
    expect((await ask("offline/echo", {}, {})).text).toMatch(/no model.*Hello$/s);
  });
});

describe("endpoints", () => {
  test("only OpenAI's own gets Responses by default", () => {
    expect(PRESETS.filter(({ id }) => resolveEndpoint(id, {}, KEYS).api === "responses")).toEqual([PRESETS[0]]);
    expect(resolveEndpoint("openai", {}, { ...KEYS, OPENAI_BASE_URL: "https://api.openai.com/v1/" }).api).toBe(
      "responses",
    );
  });

  test.each(["", "/", "/chat/completions", "?api-version=1"])(
    "OPENAI_BASE_URL ending in %j needs no key",
    async (end) => {
      const mock = await mockModel(["Hi"]);
      expect((await ask("meta-llama/x", {}, { OPENAI_BASE_URL: mock.url + end })).text).toBe("Hi");
      const [{ path, body, headers }] = mock.requests as any;
      expect(path).toBe(`/v1/chat/completions${end.startsWith("?") ? end : ""}`);
      expect([body.model, headers.authorization]).toEqual(["meta-llama/x", undefined]);
    },
  );

  test("models are listed", async () => {
    const { url } = await mockModel([], { models: ["models/b", "models/a"], key: "key-of-gemini" });
    const config = { providers: { gemini: { baseUrl: url } } };
    expect(await listModels("gemini", config, KEYS)).toEqual(["a", "b"]);
    await expect(listModels("gemini", config, { GEMINI_API_KEY: "bad" })).rejects.toThrow(/refused the API key/);
  });
});

describe("keys", () => {
  test.each([...PRESETS.map(({ id }) => id), "custom"])("%s gets only its own", async (provider) => {
    const env = { ...KEYS, OPENAI_ORG_ID: "key-of-org", OPENAI_CUSTOM_HEADERS: "X-Extra: key-of-extra" };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const mock = await mockModel(["Hi"]);
    expect((await ask(`${provider}/m`, { providers: { [provider]: { baseUrl: mock.url } } }, env)).text).toBe("Hi");
    const keys = JSON.stringify(mock.requests).match(/key-of-\w+/g);
    expect(keys).toEqual(provider === "custom" ? null : [`key-of-${provider}`]);
  });

  test("a key in the config does not follow OPENAI_BASE_URL to another server", async () => {
    const [own, other] = [await mockModel(["Hi"]), await mockModel(["Hi"])];
    const config = {
      providers: { openai: { baseUrl: own.url, apiKey: "secret-1", headers: { "X-Key": "secret-2" } } },
    };
    await ask("m", config, {});
    await ask("m", config, { OPENAI_BASE_URL: other.url });
    expect([own, other].map((mock) => JSON.stringify(mock.requests).match(/secret-\d/g))).toEqual([
      ["secret-1", "secret-2"],
      null,
    ]);
  });

  test("all of them are known for masking", () => {
    const headers = { Authorization: "Bearer token", "X-Title": "My app" };
    const config = { providers: { a: { apiKeyEnv: "A_KEY" }, b: { apiKey: "inline", headers } } };
    const { variables, values } = configuredKeys(config, { A_KEY: "a\r", GEMINI_API_KEY: "g", OPENAI_API_KEY: "" });
    expect(variables).toEqual(expect.arrayContaining([...Object.keys(KEYS), "A_KEY"]));
    expect(values.sort()).toEqual(["a", "g", "inline", "token"]);
  });
});

describe("windows and costs", () => {
  const script = [{ text: "Hi", usage: { input: 100_000, cached: 50_000, output: 1000 } }];

  test("come from the price list", async () => {
    const { ask, model } = await connect(script, { provider: "anthropic", id: "claude-haiku-4-5" });
    expect((await ask()).cost).toBeCloseTo(0.05 * 1 + 0.05 * 0.1 + 0.001 * 5, 9);
    expect(await model.contextWindow()).toBe(200_000);
    expect(await openModel("gpt-5", {}, KEYS).contextWindow()).toBe(400_000);
  });

  test("can be overridden", async () => {
    const settings = { contextWindow: 1234, price: { input: 10, cached: 2, output: 100 } };
    const { ask, model } = await connect(script, { provider: "anthropic", id: "claude-haiku-4-5", settings });
    expect([(await ask()).cost, await model.contextWindow()]).toEqual([0.7, 1234]);
  });

  test.each([
    ["anthropic", "unheard-of"],
    ["ollama", "gpt-5"],
    ["test", "gpt-5"],
  ])("are unknown for %s/%s", async (provider, id) => {
    const { ask, model } = await connect(script, { provider, id });
    const reply = await ask();
    expect([reply.text, reply.cost, await model.contextWindow()]).toEqual(["Hi", undefined, undefined]);
  });
});
