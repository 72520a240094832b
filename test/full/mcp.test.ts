import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { openChat } from "../support/chat.ts";
import { installation, PROGRAM } from "../support/cli.ts";
import { testServer } from "../support/mcp-server.mjs";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

const local = { command: process.execPath, args: [resolve("test/support/mcp-server.mjs")], waitSeconds: 60 };
const call = (name: string, input = {}) => ({ name, arguments: input });
const results = (request: any) =>
  request.messages.filter(({ role }: any) => role === "tool").map(({ text }: any) => text);

function configured(env: object, config: object) {
  const coppice = installation({ env: { ...env } });
  writeFiles(coppice.home, { "config.json": JSON.stringify(config) });
  return coppice;
}

test("servers over stdio and HTTP become tools under the usual permissions", async () => {
  const http = createServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer letmein") return void response.writeHead(401).end();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await testServer().connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  const web = {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/`,
    headers: { authorization: "Bearer letmein" },
    waitSeconds: 60,
  };

  const sum = { a: 2, b: 3 };
  const toolCalls = [call("mcp__web__add", sum), call("mcp__local__add", sum), call("mcp__local__environment")];
  const mock = await mockModel([{ toolCalls }, "done"]);
  const permissions = { allow: ["tool mcp__web__*", "tool mcp__local__environment"] };
  await configured(mock.env, { mcpServers: { local, web }, permissions }).ok("add them");
  expect(results(mock.requests[1])).toEqual(["5", expect.stringContaining("denied"), expect.stringContaining("PATH")]);
  expect(results(mock.requests[1])[2]).not.toContain("OPENAI_API_KEY");
});

test("a server that is silent, missing, stuck or crashing breaks no turn", async () => {
  const mcpServers = {
    local: { ...local, timeoutSeconds: 2 },
    silent: { command: process.execPath, args: ["-e", "setInterval(() => {}, 1000)"], waitSeconds: 0.1 },
    missing: { command: "no-such-program" },
  };
  const mock = await mockModel([
    ({ tools }) => {
      const names = ["hang", "crash", "odd_name"].map((name) => tools.find((tool) => tool.includes(name))!);
      return { toolCalls: names.map((name) => call(name)) };
    },
    "done",
  ]);
  const { code, stdout, stderr } = await configured(mock.env, { mcpServers }).run(["--yes", "try them"]);
  expect([code, stdout]).toEqual([0, "done\n"]);
  expect(stderr).toContain("silent, which is still starting");
  expect(stderr).toMatch(/missing, which failed.*no-such-program/);
  expect(results(mock.requests[1])).toEqual(
    [/timed out/, /closed/, /^x+\n.*left out/].map((text) => expect.stringMatching(text)),
  );
});

test("coppice mcp searches and reads this workspace's sessions, and no other's", async () => {
  const coppice = installation({ env: { COPPICE_MODEL: "offline/echo" } });
  await coppice.ok("the heron stands");
  await coppice.ok("-c", "and then flies");
  await coppice.run(["a private heron"], { cwd: scratch() });
  const [other, own] = await coppice.json("sessions", "--all");

  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [PROGRAM, "mcp"],
      cwd: coppice.cwd,
      env: coppice.env as any,
    }),
  );
  onTestFinished(() => client.close());
  const use = async (name: string, input = {}) =>
    JSON.parse(((await client.callTool(call(name, input))) as any).content[0].text);

  expect((await client.listTools()).tools.map(({ annotations }) => annotations?.readOnlyHint)).toEqual([
    true,
    true,
    true,
  ]);
  expect(await use("list_sessions")).toMatchObject([{ id: own.id }]);
  expect(await use("search", { query: "HERON" })).toMatchObject([{ session: own.id }, { session: own.id }]);
  const last = await use("read_session", { session: own.id, limit: 2 });
  const before = await use("read_session", { session: own.id, commit: last.earlier });
  expect([...before.messages, ...last.messages]).toEqual(await coppice.json("show", "-s", own.id));
  expect(await client.callTool(call("read_session", { session: other.id }))).toMatchObject({ isError: true });
});

test("a server that could not start joins a later turn once it can", async () => {
  const mock = await mockModel(() => "ok");
  const late = { ...local, command: "sh", args: ["-c", 'test -e up && exec "$@"', "sh", local.command, ...local.args] };
  const { app, say, cwd, notices } = openChat({ env: mock.env, config: { mcpServers: { late } } });
  onTestFinished(() => app.close());
  await say("first");
  expect(notices).toEqual([expect.stringContaining("late, which failed")]);
  writeFiles(cwd, { up: "" });
  const offered = () => say("again").then(() => expect(mock.requests.at(-1)?.tools).toContain("mcp__late__add"));
  await vi.waitFor(offered, { timeout: 20_000, interval: 300 });
});
