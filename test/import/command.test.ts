import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { openChat } from "../support/chat.ts";
import { installation } from "../support/cli.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { scratch, writeFiles } from "../support/scratch.ts";
import { continueEveryBranch } from "./continuing.ts";
import { claude, codex, gemini, jsonl, kward, pi, piHeader, qckfx, sampleFiles, uuid } from "./samples.ts";

test("every branch of every format can be continued", async () => {
  const { home, json, store } = installation();
  const imported = await json("import", scratch(sampleFiles));
  expect(imported).toHaveLength(11);
  for (const { id, path } of imported) expect(path).toBe(store.pathOf(id));
  expect(await continueEveryBranch(home, await mockModel(() => "Fine."))).toBe(18);
});

test("a session goes to the workspace that it names, or with --here to this one", async () => {
  const { cwd, ok, json } = installation();
  const [named, links] = [scratch(), scratch()];
  symlinkSync(named, `${links}/link`);
  writeFiles(cwd, { "s.jsonl": jsonl([piHeader(4, { cwd: `${links}/link` }), ...pi.slice(1)]) });
  expect(await ok("import", "s.jsonl")).toContain("Imported 1 new session.");
  expect(await json("sessions", "--all")).toMatchObject([{ workspace: named, name: "Fruit count" }]);
  expect(await ok("import", "s.jsonl", "--here")).toContain("1 already up to date");
  expect(await json("sessions")).toMatchObject([{ workspace: cwd }]);
});

test("a bad file shows in the exit code, and what was skipped in the summary", async () => {
  const { cwd, run } = installation();
  writeFiles(cwd, { "bad.json": "{}", "good.jsonl": `${jsonl([...pi, { type: "new" }])}{"cut` });
  const { code, stdout, stderr } = await run(["import", "bad.json", "good.jsonl", "--json"]);
  expect([code, JSON.parse(stdout).length]).toEqual([1, 1]);
  expect(stderr).toMatch(/bad.json: It is not a session/);
  expect(stderr).toContain("Skipped 1 damaged record, 1 unknown record.");
  expect((await run(["import", "good.jsonl"])).code).toBe(0);
});

test.each([[["-"]], [[]]])("standard input is read with the arguments %j, and no copy stays", async (args) => {
  const temporary = scratch();
  const { run } = installation({ env: { TMPDIR: temporary } });
  const { stdout } = await run(["import", "--json", ...args], { stdin: jsonl(pi) });
  expect(JSON.parse(stdout)).toMatchObject([{ tool: "pi", status: "new" }]);
  expect(readdirSync(temporary).filter((name) => name.startsWith("coppice-import"))).toEqual([]);
});

test("without a path it shows what the usual folders hold, and asks", async () => {
  const codexHome = scratch({ [`archived_sessions/rollout-${uuid(2)}.jsonl`]: jsonl(codex), "history.jsonl": "{}" });
  const { env, run, json, store } = installation({ env: { CODEX_HOME: codexHome } });
  const data = process.platform === "darwin" ? "Library/Application Support" : ".local/share";
  writeFiles(env.HOME, {
    [`.claude/projects/-orchard/${uuid(1)}.jsonl`]: jsonl(claude),
    ".claude/projects/-orchard/sessions-index.json": "{}",
    ".pi/agent/sessions/--orchard--/s.jsonl": jsonl(pi),
    ".gemini/tmp/orchard/chats/session-1.jsonl": jsonl(gemini),
    ".gemini/tmp/orchard/logs.json": "[]",
    ".kward/sessions/--orchard--/s.jsonl": jsonl(kward),
    [`${data}/qckfx/sessions/b3I/2026-01-05_09-00-00-000.json`]: JSON.stringify(qckfx),
  });
  const asked = await run(["import"]);
  expect(asked.stderr).toMatch(/Claude Code: 1 file.*Codex: 1 file.*pi: 1.*Gemini CLI: 1.*Kward: 1.*qckfx: 1.*--yes/s);
  expect([asked.code, store.list()]).toEqual([1, []]);
  expect(await json("import", "--yes")).toHaveLength(7);
});

test("/import takes paths from the workspace or the home folder, and leaves standard input alone", async () => {
  const { cwd, home, command } = openChat();
  writeFiles(cwd, { "a.jsonl": jsonl(pi) });
  writeFiles(home, { "b.jsonl": jsonl(kward) });
  expect([...(await command("/import a.jsonl ~/b.jsonl"))]).toMatchObject([{ tool: "pi" }, { tool: "kward" }]);
  await expect(command("/import -")).rejects.toThrow("only in a shell");
});

test("a deleted session comes back only when asked, and its copy in the trash stays", async () => {
  const { cwd, ok, json, run } = installation();
  writeFiles(cwd, { "s.jsonl": jsonl(pi) });
  const [{ id }] = await json("import", "s.jsonl", "--here");
  await ok("export", "copy.json", "-s", id);
  await ok("delete", "-s", id, "--yes");
  const trash = await json("trash");
  const { stdout, stderr, code } = await run(["import", "s.jsonl", "copy.json", "--json"]);
  expect([code, JSON.parse(stdout), stderr]).toEqual([0, [], expect.stringContaining("1 session that you deleted")]);
  expect(await json("import", "copy.json", "--deleted")).toMatchObject([{ id, status: "new" }]);
  expect(await json("import", "s.jsonl")).toMatchObject([{ id, status: "unchanged" }]);
  expect([trash.length, await json("trash")]).toEqual([1, trash]);
});
