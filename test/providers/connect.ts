import type { ModelEvent, ModelRequest } from "../../src/core/model.ts";
import { type ModelConfig, type ModelSettings, openModel } from "../../src/providers/index.ts";
import type { MockOptions, MockScript } from "../support/mock-model.ts";
import { mockModel } from "../support/mock-model-fixture.ts";

export const APIS = ["chat", "responses"] as const;
export const KEY = "test-key-0123456789";
const READ = {
  name: "read",
  description: "Reads a file.",
  parameters: { type: "object", properties: { path: { type: "string" } } },
};
export const HELLO: ModelRequest["messages"] = [{ role: "user", text: "Hello" }];
export const IMAGE = { name: "a.png", mime: "image/png", data: new Uint8Array([1, 2, 3]) };

export interface Options extends ModelConfig {
  provider?: string;
  id?: string;
  api?: (typeof APIS)[number];
  settings?: ModelSettings;
  server?: MockOptions;
}

/** A model of any provider, served from `baseUrl`. It makes no retries unless asked to. */
export function modelAt(baseUrl: string, { provider = "test", id = "m", api, settings = {}, ...config }: Options = {}) {
  const name = `${provider}/${id}`;
  const providers = { [provider]: { baseUrl, api, apiKey: KEY } };
  const model = openModel(name, { retries: 0, providers, models: { [name]: settings }, ...config }, {});
  const events: ModelEvent[] = [];
  const stopper = new AbortController();
  const ask = (messages = HELLO, onEvent?: (event: ModelEvent) => void) =>
    model.respond({ system: "Be brief.", messages, tools: [READ], cacheKey: "s1" }, stopper.signal, (event) => {
      events.push(event);
      onEvent?.(event);
    });
  return { model, ask, events, stop: () => stopper.abort() };
}

export async function connect(script: MockScript, options: Options = {}) {
  const mock = await mockModel(script, options.server);
  return { mock, ...modelAt(mock.url, options) };
}

/** The conversation after `reply` to HELLO, as it comes back from storage, with a result for each call. */
export function after({ text, toolCalls, reasoning }: any): ModelRequest["messages"] {
  const results = toolCalls.map(({ id }: any) => ({ role: "tool", callId: id, text: "result" }));
  const next = results.length ? results : [{ role: "user", text: "Go on" }];
  return JSON.parse(JSON.stringify([...HELLO, { role: "assistant", text, toolCalls, reasoning }, ...next]));
}
