// What a whole process pays for a reply: nothing heavy is loaded, and nothing keeps it alive afterwards.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch } from "../support/scratch.ts";

const PROGRAM = `
  import { openModel } from "./src/providers/index.ts";
  const model = openModel("gpt-5", { retries: 0, idleTimeoutSeconds: Number(process.env.IDLE ?? 600) }, process.env);
  const stopper = new AbortController();
  const request = { system: "", messages: [{ role: "user", text: "Hello" }], tools: [] };
  const { stop, error } = await model.respond(request, stopper.signal, ({ delta }) => delta === "Stop" && stopper.abort());
  await model.contextWindow();
  const heavy = process.moduleLoadList.filter((name) => /undici/.test(name));
  if (globalThis.pricesLoaded) heavy.push("prices");
  console.log(JSON.stringify({ stop, error: error?.message, heavy }));
`;

async function run(env: Record<string, string>) {
  const folder = scratch({
    "prices.js": "globalThis.pricesLoaded = true; export function findProvider() {} export function calcPrice() {}",
  });
  const outfile = join(folder, "program.mjs");
  await build({
    stdin: { contents: PROGRAM, resolveDir: process.cwd() },
    outdir: folder,
    entryNames: "program",
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    alias: { "@pydantic/genai-prices": join(folder, "prices.js") },
    banner: { js: 'import{createRequire}from"node:module";const require=createRequire(import.meta.url);' },
  });
  return JSON.parse((await promisify(execFile)(process.execPath, [outfile], { env, timeout: 60_000 })).stdout);
}

async function proxy(answer: string) {
  const asked: IncomingMessage[] = [];
  const server = createServer().listen(0, "127.0.0.1");
  server.on("connect", (request, socket) => {
    asked.push(request);
    socket.on("error", () => {}).write(answer);
    onTestFinished(() => void socket.destroy());
  });
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const HTTPS_PROXY = `http://127.0.0.1:${(server.address() as any).port}`;
  return { asked, env: { HTTPS_PROXY, OPENAI_BASE_URL: "https://model.invalid/v1", OPENAI_API_KEY: "secret" } };
}

test.each([
  ["Hi", "done"],
  [{ text: "Stop", hang: true }, "interrupted"],
  [{ status: 500 }, "error"],
])("after %j the process ends, having loaded neither fetch nor prices", async (reply, stop) => {
  const mock = await mockModel([reply]);
  expect(await run(mock.env)).toMatchObject({ stop, heavy: [] });
});

test("HTTPS_PROXY is asked for a tunnel, and is not given the key", async () => {
  const { asked, env } = await proxy("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n");
  expect(await run(env)).toMatchObject({ error: "openai denied access", heavy: expect.arrayContaining(["prices"]) });
  expect(asked.map(({ url }) => url)).toEqual(["model.invalid:443"]);
  expect(asked[0]!.rawHeaders.join()).not.toContain("secret");
});

test("a proxy that never answers is given up", async () => {
  const { env } = await proxy("");
  expect((await run({ ...env, IDLE: "0.3" })).error).toMatch(/^Cannot reach .*ETIMEDOUT/);
});
