import { chmodSync, existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { commandNames, loadCommand } from "../../src/commands/registry.ts";
import { runSlashLine } from "../../src/commands/run.ts";
import { startServer } from "../../src/web/index.ts";
import { openChat } from "../support/chat.ts";
import { installation } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { spoken } from "../support/stores.ts";
import { clientOf, installationWith, serve } from "./serving.ts";

/** `fetch` would not send another Host. */
function statusOf(url: string, headers: Record<string, string> = {}) {
  return new Promise((resolve, reject) => {
    request(url, { headers }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

test("nothing is served without the token, or to another site", async () => {
  const { url, origin, headers } = await serve(installation());
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=\w{48}$/);
  expect(await statusOf(url)).toBe(200);
  for (const path of ["/", "/?token=", "/?token=wrong", "/?ticket=", "/api/openapi.json", "/view/x", "/nothing"]) {
    expect(await statusOf(origin + path), path).toBe(401);
  }
  const status = `${origin}/api/status`;
  expect(await statusOf(status, { Authorization: "Bearer wrong" })).toBe(401);
  expect(await statusOf(status, { ...headers, Origin: origin })).toBe(200);
  expect(await statusOf(status, { ...headers, Host: "localhost:9000" })).toBe(200);
  const foreign = [
    { Host: "example.invalid" },
    { Host: "localhost.example.invalid" },
    { Origin: "null" },
    { Origin: "http://127.0.0.1:1" },
  ];
  for (const header of foreign) expect(await statusOf(status, { ...headers, ...header } as any)).toBe(403);
});

test("a wrong request gets a status, a cause and a remedy, and changes nothing", async () => {
  const { coppice } = await installationWith(["hello"]);
  const server = await serve(coppice);
  const { session, head } = await server.chat({ message: "hi" });
  const cases: [string, unknown, number, string][] = [
    ["/api/chat", {}, 400, "message"],
    ["/api/chat", { message: " " }, 400, "empty"],
    ["/api/chat", { message: "hi", sesion: "x" }, 400, "sesion"],
    ["/api/chat", { message: "hi", session: "nowhere" }, 404, "nowhere"],
    ["/api/chat", { message: "hi", session, new: true }, 400, "not both"],
    ["/api/chat", { message: "hi", new: true, agent: "nobody" }, 404, "nobody"],
    ["/api/commands/show", { all: "yes" }, 400, "all"],
    ["/api/commands/shwo", {}, 404, "show"],
    ["/api/commands/serve", {}, 400, "not available"],
    ["/api/slash", { line: "hello" }, 400, "/command"],
    ["/api/chat", { message: "x".repeat(9 * 2 ** 20) }, 413, "8 MiB"],
  ];
  for (const [path, body, status, said] of cases) {
    const response = await server.post(path, body);
    expect([path, response.status, await response.text()]).toEqual([path, status, expect.stringContaining(said)]);
  }
  const post = (body: any) =>
    fetch(`${server.origin}/api/chat`, { method: "POST", headers: server.headers, body, duplex: "half" });
  expect((await post("{")).status).toBe(400);
  expect((await post(new Blob([new Uint8Array(9 * 2 ** 20)]).stream())).status).toBe(413);
  expect((await server.get("/api/status")).session).toBe(session);
  expect(await coppice.json("sessions")).toMatchObject([{ head }]);
});

test("a port that cannot be had is named", async () => {
  const coppice = installation();
  const { port } = new URL((await serve(coppice)).url);
  expect(await coppice.run(["serve", "--port", port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("in use"),
  });
  expect((await coppice.run(["serve", "--port", "70000"])).code).toBe(2);
});

test("the OpenAPI document has each command that can be run, with its arguments", async () => {
  const { paths } = await (await serve(installation())).get("/api/openapi.json");
  for (const name of commandNames()) {
    const { surfaces = ["remote"], arguments: taken, options } = await loadCommand(name);
    const schema = paths[`/api/commands/${name}`]?.post.requestBody.content["application/json"].schema;
    const expected = surfaces.includes("remote")
      ? Object.keys({ session: 1, new: 1, yes: 1, ...taken, ...options })
      : [];
    expect(Object.keys(schema?.properties ?? {}), name).toEqual(expected);
  }
  expect(paths["/api/chat"].post.requestBody.content["application/json"].schema.required).toEqual(["message"]);
});

test("/web serves the chat's session, gives the browser an address that works once, and stops with the chat", async () => {
  const BROWSER = join(scratch({ browser: '#!/bin/sh\necho "$1" > "$0.new" && mv "$0.new" "$0.url"\n' }), "browser");
  chmodSync(BROWSER, 0o755);
  const { chat, say } = openChat({ env: { BROWSER, COPPICE_MODEL: "offline/echo" } });
  onTestFinished(() => chat.emit({ type: "exit" }));
  const caller = {
    chat,
    surface: "chat" as const,
    frontEnds: { web: startServer } as any,
    signal: new AbortController().signal,
  };
  const run = async (name: string): Promise<any> => (await runSlashLine(caller, { name, rest: "" })).data;
  await say("hello");
  const { url } = await run("web");
  expect((await clientOf(url).get("/api/status")).session).toBe(chat.session!.id);

  await clientOf(url).chat({ message: "from the page" });
  await say("from the terminal");
  expect([chat.session!.branch, spoken(chat.session!).length]).toEqual(["main", 6]);

  await vi.waitUntil(() => existsSync(`${BROWSER}.url`), { timeout: 60_000 });
  const opened = readFileSync(`${BROWSER}.url`, "utf8").trim();
  expect(opened).not.toContain("token");
  expect((await fetch(opened)).url).toBe(url);
  expect((await fetch(opened)).status).toBe(401);

  await run("exit");
  await vi.waitFor(() => expect(fetch(url)).rejects.toThrow(), { timeout: 60_000 });
});
