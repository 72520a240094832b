import { expect, vi } from "vitest";
import type { Store } from "../../src/store/index.ts";
import { installation } from "../support/cli.ts";
import type { MockScript } from "../support/mock-model.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { assistant, user } from "../support/stores.ts";

type Installation = ReturnType<typeof installation>;

/** `coppice serve`, started as a user starts it. */
export async function serve(coppice: Installation, ...args: string[]) {
  const running = coppice.start(["serve", ...args]);
  await vi.waitFor(() => expect(running.output.stdout, running.output.stderr).toContain("\n"), { timeout: 60_000 });
  return { ...running, ...clientOf(running.output.stdout.trim()) };
}

export function clientOf(url: string) {
  const { origin, searchParams } = new URL(url);
  const headers = { Authorization: `Bearer ${searchParams.get("token")}` };
  const get = async (path: string): Promise<any> => (await fetch(origin + path, { headers })).json();
  const post = (path: string, body: unknown = {}, signal?: AbortSignal) =>
    fetch(origin + path, { method: "POST", headers, body: JSON.stringify(body), signal });

  async function command(name: string, input: object = {}): Promise<any> {
    const response = await post(`/api/commands/${name}`, input);
    const reply = await response.json();
    expect(response.status, JSON.stringify(reply)).toBe(200);
    return reply;
  }

  /** Starts a turn. `next` waits for an event of a type; `drop` leaves without a word. */
  async function begin(body: object) {
    const leaving = new AbortController();
    const response = await post("/api/chat", body, leaving.signal);
    expect(response.headers.get("content-type")).toBe("text/event-stream");
    const events: any[] = [];
    const ended = (async () => {
      let text = "";
      for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
        const blocks = (text + chunk).split("\n\n");
        text = blocks.pop()!;
        events.push(...blocks.flatMap((block) => JSON.parse(/^data: (.*)$/m.exec(block)?.[1] ?? "[]")));
      }
      return events;
    })();
    const next = (type: string) => vi.waitUntil(() => events.find((event) => event.type === type), { timeout: 60_000 });
    const drop = () => {
      leaving.abort();
      return ended.catch(() => {});
    };
    return { ended, next, drop };
  }

  /** Runs a turn, and returns its `turn-end`. */
  const chat = async (body: object) => (await (await begin(body)).ended).find((event) => event.type === "turn-end");
  return { url, origin, headers, get, post, command, begin, chat };
}

export async function installationWith(script: MockScript) {
  const model = await mockModel(script);
  return { model, coppice: installation({ env: model.env }) };
}

/** Prompts and replies named `message 1` to `message N`, written at once. */
export function longSession(store: Store, workspace: string, messages: number) {
  return store.create({ name: `${messages} messages`, workspace }, (batch, root) => {
    let head = root;
    for (let at = 1; at <= messages; at++) head = batch.add([head], (at % 2 ? user : assistant)(`message ${at}`));
    return new Map([["main", head]]);
  });
}
