import { existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openChat } from "../support/chat.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

test("settings are set, shown with keys masked, checked and removed", async () => {
  const coppice = installation();
  await coppice.ok("config", "providers.mine.apiKey", "12345678");
  await coppice.ok("config", "set", "models.openai/gpt-4.1.contextWindow", "1000");
  const file = join(coppice.home, "config.json");
  const saved = { providers: { mine: { apiKey: "12345678" } }, models: { "openai/gpt-4.1": { contextWindow: 1000 } } };
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(saved);
  expect([statSync(coppice.home).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
  expect(await coppice.ok("config")).not.toContain("12345678");
  expect(await coppice.run(["config", "retries", "many"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("retries"),
  });
  await coppice.ok("config", "providers", "--unset");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ models: saved.models });
});

test("a config saved with a BOM and CRLF reads the same; a broken one is named and left alone", async () => {
  const coppice = installation();
  writeFiles(coppice.home, { "config.json": '\ufeff{\r\n  "model": "offline/echo"\r\n}\r\n\r\n' });
  expect(await coppice.ok("model")).toBe("offline/echo\n");
  const broken = '{"providers": {"x": {"apiKey": hunter2hunter2}}}';
  writeFiles(coppice.home, { "config.json": broken });
  const { code, stderr } = await coppice.run(["config", "model", "a/b"]);
  expect([code, readFileSync(join(coppice.home, "config.json"), "utf8")]).toEqual([1, broken]);
  expect(stderr).toMatch(/config.json is not valid JSON/);
  expect(stderr).not.toContain("hunter");
});

test("a project's config runs and redirects nothing until it is trusted, nor after it changes", async () => {
  const touching = ({ messages }: any) =>
    messages.at(-1).role === "user" ? { toolCalls: [{ name: "shell", arguments: { command: "touch ran" } }] } : "ok";
  const [own, theirs] = [await mockModel(touching), await mockModel(touching)];
  const config = {
    model: "theirs/m",
    providers: { theirs: { baseUrl: theirs.url } },
    permissions: { allow: ["shell"] },
  };
  const coppice = installation({ cwd: scratch({ ".coppice/config.json": JSON.stringify(config) }) });
  writeFiles(coppice.home, {
    "config.json": JSON.stringify({ model: "own/m", providers: { own: { baseUrl: own.url } } }),
  });
  const state = () => [existsSync(join(coppice.cwd, "ran")), own.requests.length, theirs.requests.length];

  expect((await coppice.run(["--yes", "config"])).code).toBe(0);
  expect((await coppice.run(["do it"])).stderr).toContain("coppice trust");
  expect((await coppice.run(["trust"])).code).toBe(1);
  expect(state()).toEqual([false, 2, 0]);
  await coppice.ok("trust", "--yes");
  await coppice.ok("do it");
  expect(state()).toEqual([true, 2, 2]);
  writeFiles(coppice.cwd, { ".coppice/config.json": JSON.stringify({ ...config, maxSteps: 9 }) });
  await coppice.ok("do it");
  expect(state()).toEqual([true, 4, 2]);
});

test("a linked config is changed where it lives; digits can be text; a key in a URL is masked", async () => {
  const file = join(scratch({ "coppice.json": "{}" }), "coppice.json");
  const home = scratch();
  symlinkSync(file, join(home, "config.json"));
  const { command } = openChat({ env: { COPPICE_HOME: home } });
  await command("/config mcpServers.db.env.PORT 5432");
  await command("/config verify.attempts --unset");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ mcpServers: { db: { env: { PORT: "5432" } } } });
  const { value } = await command("/config mcpServers.db.url http://localhost/mcp?api_key=hunter2&v=1");
  expect(value).toBe("http://localhost/mcp?api_key=***&v=1");
});

test("a rule with a stray space still holds", async () => {
  const { chat } = openChat({ yes: true, config: { permissions: { deny: ["shell git push "] } } });
  const answer = await chat.permissions.decide({ action: "shell", target: "git push" }, new AbortController().signal);
  expect(answer.allow).toBe(false);
});

test("the set-up adds a second server beside the first", async () => {
  const mock = await mockModel([]);
  const answers = [mock.url, ""];
  const dialogs: any = {
    pick: async ({ choices }: any) => ({
      value: (choices.find(({ label }: any) => label === "Another server") ?? choices[0]).value,
    }),
    input: async () => answers.shift(),
  };
  const custom = { baseUrl: `${mock.url}/old`, apiKey: "old-key" };
  const { app, command } = openChat({ dialogs, config: { providers: { custom } } });
  expect((await command("/model")).model).toBe("custom2/mock");
  expect((await app.config()).providers).toEqual({ custom, custom2: { baseUrl: mock.url } });
});
