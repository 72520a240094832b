import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { INPUT, Ledger } from "../../src/store/ledger.ts";
import { claudeBlock, claudeUser, jsonl, sampleFiles, uuid } from "../import/samples.ts";
import { installation } from "../support/cli.ts";
import { git, scratch } from "../support/scratch.ts";
import { assistant, memoryStore } from "../support/stores.ts";

test("what an import leaves in the caches is what reading the repositories gives", async () => {
  const { home, json } = installation();
  await json("import", scratch(sampleFiles));
  const ask = async () => [
    await json("sessions", "--all"),
    await json("stats"),
    await json("search", "pears", "--all", "-n", "0"),
    await json("search", "Two files", "--all"),
  ];
  const warm = await ask();
  expect(warm[3]).toHaveLength(1);
  rmSync(`${home}/cache`, { recursive: true });
  expect(await ask()).toEqual(warm);
});

test("stats counts once what a Claude Code fork repeats, and twice what only has the same id", async () => {
  const { json } = installation();
  const reply = (n: number, text: string) => claudeBlock(n, n - 1, `m${n}`, { type: "text", text });
  const start = [claudeUser(1, null, "Pears?"), reply(2, "Seven.")];
  const as = (n: number, records: object[]) => jsonl(records.map((record) => ({ ...record, sessionId: uuid(n) })));
  const files = {
    "a.jsonl": as(1, start),
    "b.jsonl": as(2, [...start, claudeUser(3, 2, "Plums?"), reply(4, "Two.")]),
    "c.jsonl": as(3, [claudeUser(1, null, "Figs?"), reply(2, "None.")]),
  };
  await json("import", scratch(files));
  expect((await json("stats")).total).toMatchObject({ requests: 3, input: 333, output: 15 });
});

test("stats follows stock git, the time zone and a torn cache", async () => {
  const { store, home, cwd, json } = installation({ env: { TZ: "Asia/Kathmandu" } });
  const session = store.create({ name: "s", workspace: cwd });
  for (const time of ["2026-03-14T18:14:59Z", "2026-03-14T18:15:00Z", "2026-03-14T18:16:00Z"]) {
    session.append({ ...assistant("hi"), time: Date.parse(time) });
  }
  const days = async () => (await json("stats")).days.map(({ day, requests }) => `${day} ${requests}`);
  expect(await days()).toEqual(["2026-03-14 1", "2026-03-15 2"]);
  const ledger = `${home}/cache/ledger-1`;
  writeFileSync(ledger, readFileSync(ledger).fill(0, 120, 200));
  expect(await days()).toEqual(["2026-03-14 1", "2026-03-15 2"]);
  git(session.path, "update-ref", "refs/heads/main", "main~1");
  expect(await days()).toEqual(["2026-03-14 1", "2026-03-15 1"]);
});

test("the ledger is read back from any file system", () => {
  const store = memoryStore();
  const session = store.create({ name: "s", workspace: "/w" });
  session.append({ ...assistant("hi"), usage: { input: 7, output: 2 } });
  const first = new Ledger(store);
  const rows = first.rows(session.id, session.head, [], () => session.history.graph(session.tips()));
  first.save();
  expect(rows[INPUT]).toBe(7);
  expect(new Ledger(store).rows(session.id, session.head, [], () => [])).toEqual(rows);
});
